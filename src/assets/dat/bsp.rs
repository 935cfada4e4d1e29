//! BSP trees. They are read with a list of what is due, not by recursion, so any depth is safe.

use rustc_hash::FxHashMap;

use super::Parsed;
use super::reader::FieldReader;
use crate::assets::{PhysicsMesh, PhysicsPolygon, Plane, TreeNode};

const SPHERE: usize = 16;

/// Reads the tree over some polygons, which come with their keys.
pub(super) fn physics_mesh(
    r: &mut FieldReader<'_>,
    keyed: impl Iterator<Item = (u16, PhysicsPolygon)>,
) -> Parsed<PhysicsMesh> {
    let (keys, polygons): (Vec<u16>, _) = keyed.unzip();
    let mut tree = TreeReader::new(TreeKind::Physics);
    tree.indices = keys.into_iter().zip(0..).collect();
    tree.read(r)?;
    Ok(PhysicsMesh { polygons, nodes: tree.nodes, listed: tree.listed })
}

/// The planes of a cell tree that enclose its room: those on the way through the positive children.
pub(super) fn room_planes(r: &mut FieldReader<'_>) -> Parsed<Vec<Plane>> {
    let mut tree = TreeReader::new(TreeKind::Cell);
    tree.read(r)?;
    let path = std::iter::successors(tree.nodes.first(), |node| tree.nodes.get(node.positive? as usize));
    Ok(path.filter_map(|node| node.plane).collect())
}

/// Drawing needs no tree, but a tree has no length, so it must be walked.
pub(super) fn skip_drawing_tree(r: &mut FieldReader<'_>) -> Parsed<()> {
    TreeReader::new(TreeKind::Drawing).read(r)
}

#[derive(Clone, Copy, PartialEq)]
enum TreeKind {
    Cell,
    Physics,
    Drawing,
}

/// What is still to be read of the node at an index. Its own data follows its children.
enum Due {
    Positive(usize),
    Negative(usize),
    NodeData(usize),
    PortalData(usize),
}

struct TreeReader {
    kind: TreeKind,
    /// The index of each polygon, by its key.
    indices: FxHashMap<u16, u32>,
    nodes: Vec<TreeNode>,
    listed: Vec<u32>,
    due: Vec<Due>,
}

impl TreeReader {
    fn new(kind: TreeKind) -> Self {
        Self { kind, indices: FxHashMap::default(), nodes: Vec::new(), listed: Vec::new(), due: Vec::new() }
    }

    fn read(&mut self, r: &mut FieldReader<'_>) -> Parsed<()> {
        self.node(r)?;
        while let Some(due) = self.due.pop() {
            match (due, self.kind) {
                (Due::Positive(parent), _) => self.nodes[parent].positive = Some(self.node(r)?),
                (Due::Negative(parent), _) => self.nodes[parent].negative = Some(self.node(r)?),
                (_, TreeKind::Cell) => {}
                (Due::NodeData(index) | Due::PortalData(index), TreeKind::Physics) => {
                    self.nodes[index].bounds = r.sphere()?;
                }
                (Due::NodeData(_), TreeKind::Drawing) => {
                    r.skip(SPHERE)?;
                    r.skip_list(2)?;
                }
                (Due::PortalData(_), TreeKind::Drawing) => {
                    r.skip(SPHERE)?;
                    let [polygons, portals] = r.array(FieldReader::u32)?;
                    r.repeat::<_, ()>(polygons, |r| r.skip(2))?;
                    r.repeat::<_, ()>(portals, |r| r.skip(4))?;
                }
            }
        }
        Ok(())
    }

    /// Reads what comes before a node's children, and returns its index.
    fn node(&mut self, r: &mut FieldReader<'_>) -> Parsed<u32> {
        let index = self.nodes.len();
        let tag = r.u32()?.to_be_bytes();
        let node = if &tag == b"LEAF" {
            self.leaf(r)?
        } else {
            self.due.push(if &tag == b"PORT" { Due::PortalData(index) } else { Due::NodeData(index) });
            match &tag {
                b"PORT" | b"BPIN" | b"BPnN" => self.due.extend([Due::Negative(index), Due::Positive(index)]),
                b"BPnn" | b"BPIn" => self.due.push(Due::Positive(index)),
                b"BpIN" | b"BpnN" => self.due.push(Due::Negative(index)),
                _ => {}
            }
            let plane = Plane { normal: r.vec3()?.as_dvec3(), offset: r.f32()?.into() };
            TreeNode { plane: Some(plane), ..TreeNode::default() }
        };
        self.nodes.push(node);
        Ok(index as u32)
    }

    fn leaf(&mut self, r: &mut FieldReader<'_>) -> Parsed<TreeNode> {
        let _number = r.u32()?;
        if self.kind != TreeKind::Physics {
            return Ok(TreeNode::default());
        }
        let solid = r.u32()? != 0;
        let bounds = r.sphere()?;
        let first = self.listed.len() as u32;
        r.each(|r| {
            self.listed.extend(self.indices.get(&r.u16()?));
            Ok(())
        })?;
        Ok(TreeNode { bounds, solid, listed: first..self.listed.len() as u32, ..TreeNode::default() })
    }
}
