//! Turning a part towards the viewer.

use glam::{Affine3A, Mat3, Vec3};

use crate::assets::Billboard;

/// A part's transform as it is drawn for a viewer at `eye`. The part keeps its place and its scale.
/// It is not turned if it is seen straight along the axis that it turns about.
pub(super) fn turned(billboard: Billboard, transform: Affine3A, eye: Vec3) -> Affine3A {
    let origin = Vec3::from(transform.translation);
    let own = [transform.x_axis, transform.y_axis, transform.z_axis].map(Vec3::from);
    let Some(axes) = turned_axes(billboard, own, origin - eye) else { return transform };
    let [x, y, z] = [0, 1, 2].map(|axis| axes[axis] * own[axis].length());
    Affine3A::from_mat3_translation(Mat3::from_cols(x, y, z), origin)
}

/// Unit axes, one of which points along the line of sight as nearly as the billboard allows.
fn turned_axes(billboard: Billboard, own: [Vec3; 3], sight: Vec3) -> Option<[Vec3; 3]> {
    match billboard {
        Billboard::Free => {
            let forward = sight.try_normalize()?;
            let right = forward.cross(Vec3::Z).try_normalize()?;
            Some([right, forward, right.cross(forward)])
        }
        Billboard::AboutAxis(kept) => {
            // The axis before the kept one follows the line of sight: y for z, x for y, and z for x.
            let pivot = own[kept].try_normalize()?;
            let forward = sight.reject_from_normalized(pivot).try_normalize()?;
            let mut axes = [pivot, forward.cross(pivot), forward];
            axes.rotate_right(kept);
            Some(axes)
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    #[test]
    fn each_kind_turns_its_own_way_and_keeps_place_and_scale() {
        let origin = vec3(5.0, 6.0, 7.0);
        let transform = Affine3A::from_translation(origin) * Affine3A::from_scale(vec3(1.0, 2.0, 3.0));
        let eye = origin - vec3(3.0, 0.0, -4.0);
        let cases = [
            (Billboard::Free, [-Vec3::Y, vec3(0.6, 0.0, -0.8), vec3(0.8, 0.0, 0.6)]),
            (Billboard::AboutAxis(0), [Vec3::X, -Vec3::Y, -Vec3::Z]),
            (Billboard::AboutAxis(1), [vec3(0.6, 0.0, -0.8), Vec3::Y, vec3(0.8, 0.0, 0.6)]),
            (Billboard::AboutAxis(2), [-Vec3::Y, Vec3::X, Vec3::Z]),
        ];
        for (billboard, [x, y, z]) in cases {
            let expected = Affine3A::from_mat3_translation(Mat3::from_cols(x, y * 2.0, z * 3.0), origin);
            assert!(turned(billboard, transform, eye).abs_diff_eq(expected, 1e-5), "{billboard:?}");
        }
    }

    #[test]
    fn a_part_seen_from_straight_above_is_not_turned() {
        for billboard in [Billboard::Free, Billboard::AboutAxis(2)] {
            assert_eq!(turned(billboard, Affine3A::IDENTITY, Vec3::Z), Affine3A::IDENTITY);
        }
    }
}
