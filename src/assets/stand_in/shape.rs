//! Coloured meshes, put together from a few solids.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

use crate::assets::{PlainModel, Surface};

/// A lit colour, written as in CSS.
pub(super) const fn paint(rgb: u32) -> Surface {
    Surface::plain([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8])
}

/// A colour that gives its own light.
pub(super) const fn glow(rgb: u32, luminosity: f32) -> Surface {
    Surface { luminosity, ..paint(rgb) }
}

/// The mesh of one part, under construction.
#[derive(Default)]
pub(super) struct ShapeBuilder(PlainModel);

impl ShapeBuilder {
    pub(super) fn finish(&mut self) -> PlainModel {
        std::mem::take(&mut self.0)
    }

    fn polygon(&mut self, surface: Surface, corners: impl IntoIterator<Item = (Vec3, Vec3)>) {
        let index = self.0.surfaces.iter().position(|known| *known == surface).unwrap_or_else(|| {
            self.0.surfaces.push(surface);
            self.0.surfaces.len() - 1
        });
        self.0.mesh.push_polygon(index as u16, corners);
    }

    /// A flat face of a convex solid, wound to face away from a point inside it.
    fn facet(&mut self, surface: Surface, inside: Vec3, corners: &mut [Vec3]) {
        let mut normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize();
        if normal.dot(corners[0] - inside) < 0.0 {
            corners.reverse();
            normal = -normal;
        }
        self.polygon(surface, corners.iter().map(|&corner| (corner, normal)));
    }

    /// A box whose edges are chamfered, so that they catch the light.
    pub(super) fn block(&mut self, surface: Surface, centre: [f32; 3], size: [f32; 3]) -> &mut Self {
        let centre = Vec3::from(centre);
        let half = Vec3::from(size) / 2.0;
        let chamfer = (half.min_element() * 0.45).min(0.025);
        // Each corner of the box splits into three points, one on each face that meets there.
        let point = |corner: Vec3, face: Vec3| centre + corner * (half - chamfer * (Vec3::ONE - face));
        for axis in 0..3 {
            let [a, b, c] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3]);
            for side in [a, -a] {
                let mut face = [b + c, b - c, -b - c, c - b].map(|corner| point(side + corner, a));
                self.facet(surface, centre, &mut face);
                for edge in [side + b, side - b] {
                    let mut strip = [(c, a), (c, b), (-c, b), (-c, a)].map(|(end, face)| point(edge + end, face));
                    self.facet(surface, centre, &mut strip);
                }
            }
        }
        for bits in 0..8 {
            let corner = Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
            self.facet(surface, centre, &mut Vec3::AXES.map(|face| point(corner, face)));
        }
        self
    }

    /// A convex outline in y and z, drawn out along x.
    pub(super) fn prism(&mut self, surface: Surface, [from, to]: [f32; 2], outline: &[Vec2]) -> &mut Self {
        let at = |x: f32, point: Vec2| vec3(x, point.x, point.y);
        let inside = at((from + to) / 2.0, outline.iter().sum::<Vec2>() / outline.len() as f32);
        for x in [from, to] {
            self.facet(surface, inside, &mut outline.iter().map(|&point| at(x, point)).collect::<Vec<_>>());
        }
        for (&a, &b) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            self.facet(surface, inside, &mut [at(from, a), at(to, a), at(to, b), at(from, b)]);
        }
        self
    }

    /// A crystal with flat faces and a point at each end.
    pub(super) fn gem(&mut self, surfaces: [Surface; 2], radius: f32, [bottom, waist, top]: [f32; 3]) -> &mut Self {
        let rim = |step: usize| (Vec2::from_angle(TAU * step as f32 / 6.0) * radius).extend(waist);
        for step in 0..6 {
            for (half, tip) in [bottom, top].into_iter().enumerate() {
                self.facet(
                    surfaces[(step + half) % 2],
                    Vec3::Z * waist,
                    &mut [rim(step), rim(step + 1), Vec3::Z * tip],
                );
            }
        }
        self
    }

    /// A smooth solid: a profile of radius and height, from the bottom up, turned about z and then placed.
    pub(super) fn lathe(&mut self, surface: Surface, place: Affine3A, sides: usize, profile: &[Vec2]) -> &mut Self {
        let turn_normal = place.matrix3.inverse().transpose();
        let corner = |ring: usize, side: usize| {
            let before = profile[ring.saturating_sub(1)];
            let after = profile[(ring + 1).min(profile.len() - 1)];
            let along = (profile[ring] - before).normalize_or_zero() + (after - profile[ring]).normalize_or_zero();
            let out = Vec2::from_angle(TAU * (side % sides) as f32 / sides as f32);
            let position = place.transform_point3((out * profile[ring].x).extend(profile[ring].y));
            (position, (turn_normal * (out * along.y).extend(-along.x)).normalize())
        };
        for ring in 1..profile.len() {
            for side in 0..sides {
                let quad = [(ring - 1, side), (ring - 1, side + 1), (ring, side + 1), (ring, side)];
                self.polygon(surface, quad.map(|(ring, side)| corner(ring, side)));
            }
        }
        self
    }

    /// An upright body of oval section, `depth` times as deep as it is wide.
    pub(super) fn trunk(&mut self, surface: Surface, depth: f32, profile: &[[f32; 2]]) -> &mut Self {
        let profile: Vec<_> = profile.iter().copied().map(Vec2::from).collect();
        self.lathe(surface, Affine3A::from_scale(vec3(1.0, depth, 1.0)), 12, &profile)
    }

    pub(super) fn ball(&mut self, surface: Surface, centre: [f32; 3], radii: [f32; 3]) -> &mut Self {
        let rings = match Vec3::from(radii).min_element() {
            ..0.035 => 4,
            ..0.1 => 5,
            _ => 8,
        };
        let profile: Vec<_> =
            (0..=rings).map(|ring| Vec2::from_angle(PI * (ring as f32 / rings as f32 - 0.5))).collect();
        let place = Affine3A::from_scale_rotation_translation(radii.into(), Quat::IDENTITY, centre.into());
        self.lathe(surface, place, rings * 2, &profile)
    }

    /// A tapering rod with round ends.
    pub(super) fn limb(&mut self, surface: Surface, from: [f32; 3], to: [f32; 3], [start, end]: [f32; 2]) -> &mut Self {
        let (direction, length) = (Vec3::from(to) - Vec3::from(from)).normalize_and_length();
        let place = Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Z, direction), from.into());
        let cap = [vec2(1.0, 0.0), vec2(0.72, 0.7), vec2(0.0, 1.0)];
        let foot = cap.iter().rev().map(|point| vec2(point.x, -point.y) * start);
        let profile: Vec<_> = foot.chain(cap.map(|point| point * end + Vec2::Y * length)).collect();
        self.lathe(surface, place, 8, &profile)
    }

    /// A hoop about the z axis of `place`.
    pub(super) fn hoop(&mut self, surface: Surface, place: Affine3A, radius: f32, thickness: f32) -> &mut Self {
        let section = |step| Vec2::X * radius - Vec2::from_angle(TAU * step as f32 / 6.0) * thickness;
        let sides = if radius > 0.3 { 36 } else { 12 };
        self.lathe(surface, place, sides, &(0..=6).map(section).collect::<Vec<_>>())
    }
}

/// Stands a shape that was turned about z on its edge, facing y.
pub(super) fn upright(centre: [f32; 3]) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_rotation_x(PI / 2.0), centre.into())
}
