//! Layouts: which panels the window has, and where.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use eframe::egui;
use egui_tiles::{Container, Linear, LinearDir, Tile, TileId, Tiles, Tree};

use crate::files::{self, FileError};
use crate::viewer::panels::Pane;

const VERSION: u32 = 1;

/// The names are those that `--layout` takes; the first is the default.
const BUILT_IN: [(&str, &str); 4] = [
    ("door", include_str!("../../../layouts/door.ron")),
    ("protocol", include_str!("../../../layouts/protocol.ron")),
    ("3d", include_str!("../../../layouts/3d.ron")),
    ("regression", include_str!("../../../layouts/regression.ron")),
];

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
enum LayoutNode {
    /// Side by side, each with its share of the width.
    Columns(Vec<(f32, LayoutNode)>),
    Rows(Vec<(f32, LayoutNode)>),
    /// The first is in front.
    Tabs(Vec<Pane>),
}

#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::viewer) struct Layout {
    version: u32,
    pub(in crate::viewer) title: String,
    root: LayoutNode,
}

/// The panels as the user has left them. Unlike a layout, it keeps the order of the tabs whichever is in front.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::viewer) struct Arrangement {
    /// That of the layout that it was made from. An edit to the layout's file wins over it.
    pub(in crate::viewer) layout_checksum: u32,
    root: LayoutNode,
    in_front: Vec<Pane>,
}

#[derive(Clone, Copy, PartialEq)]
enum TabOrder {
    AsShown,
    FrontFirst,
}

impl Arrangement {
    /// `None` if every panel is closed.
    pub(in crate::viewer) fn of(tree: &Tree<Pane>, layout_checksum: u32) -> Option<Self> {
        let root = LayoutNode::read(&tree.tiles, tree.root()?, TabOrder::AsShown)?;
        let in_front = tree.active_tiles().iter().filter_map(|id| tree.tiles.get_pane(id).copied()).collect();
        Some(Self { layout_checksum, root, in_front })
    }

    /// `None` if an edit by hand has made it one that cannot be drawn.
    pub(in crate::viewer) fn tree(&self) -> Option<Tree<Pane>> {
        self.root.check(&mut Vec::new()).ok()?;
        let mut tree = self.root.tree();
        tree.make_active(|_, tile| matches!(tile, Tile::Pane(pane) if self.in_front.contains(pane)));
        Some(tree)
    }
}

/// Where a layout comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::viewer) enum LayoutSource {
    BuiltIn(usize),
    File(PathBuf),
}

impl LayoutSource {
    /// The built-in layouts, and then the user's.
    pub(in crate::viewer) fn all(home: Option<&Path>) -> Vec<Self> {
        let entries = home.and_then(|home| home.join("layouts").read_dir().ok()).into_iter().flatten().flatten();
        let mut own: Vec<_> = entries.map(|entry| entry.path()).collect();
        own.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron")));
        own.sort();
        (0..BUILT_IN.len()).map(Self::BuiltIn).chain(own.into_iter().map(Self::File)).collect()
    }

    /// Finds a layout by name or path.
    pub(in crate::viewer) fn find(name: &str, home: Option<&Path>) -> Result<Self, String> {
        let all = Self::all(home);
        let is_called = |source: &&Self| {
            source.name().eq_ignore_ascii_case(name)
                || source.load().is_ok_and(|it| it.title.eq_ignore_ascii_case(name))
        };
        match all.iter().find(is_called) {
            Some(source) => Ok(source.clone()),
            None if Path::new(name).is_file() => Ok(Self::File(std::path::absolute(name).unwrap_or(name.into()))),
            None => {
                let names: Vec<_> = all.iter().map(Self::name).collect();
                Err(format!("\"{name}\" is neither a layout file nor one of the layouts: {}", names.join(", ")))
            }
        }
    }

    /// The file for a layout that the user has named.
    pub(in crate::viewer) fn own(title: &str, home: &Path) -> Result<Self, String> {
        let name: String = title.trim().chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
        let name = name.trim_matches('-').to_lowercase();
        match BUILT_IN.iter().any(|built_in| built_in.0 == name) {
            _ if name.is_empty() => Err("a layout's name needs a letter or a digit".to_owned()),
            true => Err(format!("\"{name}\" is the name of a built-in layout")),
            false => Ok(Self::File(home.join("layouts").join(name + ".ron"))),
        }
    }

    pub(in crate::viewer) fn name(&self) -> String {
        match self {
            Self::BuiltIn(index) => BUILT_IN[*index].0.to_owned(),
            Self::File(path) => path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        }
    }

    /// What [`Self::find`] finds it by: its name, or the path of a file from elsewhere.
    pub(in crate::viewer) fn reference(&self, home: Option<&Path>) -> String {
        let elsewhere = self.path().filter(|path| path.parent() != home.map(|home| home.join("layouts")).as_deref());
        elsewhere.map_or_else(|| self.name(), |path| path.display().to_string())
    }

    pub(in crate::viewer) fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    pub(in crate::viewer) fn load(&self) -> Result<Layout, FileError> {
        let (file, text) = match self {
            Self::BuiltIn(index) => (self.name(), BUILT_IN[*index].1.to_owned()),
            Self::File(path) => (path.display().to_string(), files::read_text(path)?),
        };
        let layout: Layout = files::parse_ron(&file, &text, VERSION)?;
        let mut panes = Vec::new();
        layout.root.check(&mut panes).map_err(|cause| FileError::Io { file, cause })?;
        Ok(layout)
    }
}

impl Layout {
    pub(in crate::viewer) fn tree(&self) -> Tree<Pane> {
        self.root.tree()
    }

    pub(in crate::viewer) fn checksum(&self) -> u32 {
        let mut text = String::new();
        self.root.write(&mut text, 0);
        crc32fast::hash(text.as_bytes())
    }

    /// Saves the panels as they are now.
    pub(in crate::viewer) fn save(tree: &Tree<Pane>, title: &str, path: &Path) -> Result<(), FileError> {
        let root = tree.root().and_then(|root| LayoutNode::read(&tree.tiles, root, TabOrder::FrontFirst));
        let root = root.ok_or_else(|| FileError::io(path, "a layout needs at least one panel"))?;
        let title = ron::to_string(title).map_err(|cause| FileError::io(path, cause))?;
        let mut text = format!("(\n    version: {VERSION},\n    title: {title},\n    root: ");
        root.write(&mut text, 1);
        files::save_versioned(path, &(text + ",\n)\n"), VERSION)
    }
}

impl LayoutNode {
    fn tree(&self) -> Tree<Pane> {
        let mut tiles = Tiles::default();
        let root = self.insert(&mut tiles);
        Tree::new(egui::Id::unique("panels"), root, tiles)
    }

    fn check(&self, seen: &mut Vec<Pane>) -> Result<(), String> {
        match self {
            Self::Tabs(panes) if !panes.is_empty() => panes.iter().try_for_each(|pane| {
                let is_new = !seen.contains(pane);
                seen.push(*pane);
                if is_new { Ok(()) } else { Err(format!("the panel {pane:?} stands twice")) }
            }),
            Self::Columns(children) | Self::Rows(children) if !children.is_empty() => {
                children.iter().try_for_each(|(share, child)| match (1e-6..=1e6).contains(share) {
                    true => child.check(seen),
                    false => Err(format!("{share} is no share; write a number above 0, such as 1 or 2.5")),
                })
            }
            _ => Err("every Columns, Rows and Tabs needs something in it".to_owned()),
        }
    }

    fn insert(&self, tiles: &mut Tiles<Pane>) -> TileId {
        let (direction, children) = match self {
            Self::Columns(children) => (LinearDir::Horizontal, children),
            Self::Rows(children) => (LinearDir::Vertical, children),
            Self::Tabs(panes) => {
                let panes = panes.iter().map(|pane| tiles.insert_pane(*pane)).collect();
                return tiles.insert_tab_tile(panes);
            }
        };
        let mut linear = Linear::new(direction, Vec::new());
        let mean = children.iter().map(|child| child.0).sum::<f32>() / children.len() as f32;
        for (share, child) in children {
            let id = child.insert(tiles);
            linear.add_child(id);
            // Shares are scaled to a mean of 1, which is the share that a panel docked here later gets.
            linear.shares.set_share(id, share / mean);
        }
        tiles.insert_container(linear)
    }

    fn read(tiles: &Tiles<Pane>, id: TileId, order: TabOrder) -> Option<Self> {
        let node = match tiles.get(id)? {
            Tile::Pane(pane) => Self::Tabs(vec![*pane]),
            Tile::Container(Container::Linear(linear)) => {
                let children =
                    linear.children.iter().filter_map(|&id| Some((linear.shares[id], Self::read(tiles, id, order)?)));
                (if linear.dir == LinearDir::Horizontal { Self::Columns } else { Self::Rows })(children.collect())
            }
            // The file cannot describe a split within a tab, so its panels become tabs.
            Tile::Container(container) => {
                let mut children = container.children_vec();
                if let Container::Tabs(tabs) = container
                    && order == TabOrder::FrontFirst
                {
                    children.sort_by_key(|&child| !tabs.is_active(child));
                }
                Self::Tabs(
                    children.into_iter().filter_map(|id| Self::read(tiles, id, order)).flat_map(Self::panes).collect(),
                )
            }
        };
        (!node.clone().panes().is_empty()).then_some(node)
    }

    fn panes(self) -> Vec<Pane> {
        match self {
            Self::Tabs(panes) => panes,
            Self::Columns(children) | Self::Rows(children) => {
                children.into_iter().flat_map(|it| it.1.panes()).collect()
            }
        }
    }

    fn write(&self, text: &mut String, depth: usize) {
        let (name, children) = match self {
            Self::Columns(children) => ("Columns", children),
            Self::Rows(children) => ("Rows", children),
            Self::Tabs(panes) => return text.push_str(&format!("Tabs({panes:?})")),
        };
        let indent = "    ".repeat(depth);
        let _ = writeln!(text, "{name}([");
        for (share, child) in children {
            let _ = write!(text, "{indent}    ({:.3}, ", share.max(0.001));
            child.write(text, depth + 1);
            text.push_str("),\n");
        }
        let _ = write!(text, "{indent}])");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_layout_survives_being_saved() {
        let home = tempfile::tempdir().unwrap();
        for source in LayoutSource::all(None) {
            let layout = source.load().unwrap();
            let own = LayoutSource::own("My \"desk\"", home.path()).unwrap();
            Layout::save(&layout.tree(), "My \"desk\"", own.path().unwrap()).unwrap();
            let saved = LayoutSource::find("my--desk", Some(home.path())).unwrap().load().unwrap();
            assert_eq!((saved.title.as_str(), saved.root.panes()), ("My \"desk\"", layout.root.panes()));
        }
    }

    #[test]
    fn version_1_still_opens() {
        let layout = LayoutSource::File(crate::testing::format_sample("layout-v1.ron")).load().unwrap();
        assert_eq!(layout.root.panes().len(), 14);
    }

    #[test]
    fn a_layout_that_cannot_be_drawn_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for (root, cause) in [
            ("Tabs([])", "needs something"),
            ("Tabs([Notes, Notes])", "Notes stands twice"),
            ("Rows([(NaN, Tabs([Notes]))])", "NaN is no share"),
            ("Tabs([Nodes])", ":1:"),
            (&"Rows([(1, ".repeat(5000), "nest too deep"),
        ] {
            std::fs::write(&file, format!("(version: 1, title: \"\", root: {root})")).unwrap();
            let error = LayoutSource::File(file.path().into()).load().unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
