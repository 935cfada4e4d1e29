//! Turns world state into pictures, in a window or an image.
//!
//! Start from [`Stage`], which builds a [`Scene`]: one frame, described without OpenGL, that can be picked and
//! labelled. A [`Renderer`] draws it.

mod aim;
mod billboard;
mod bounds;
mod cache;
mod camera;
mod colours;
mod entity_models;
mod floors;
mod ghosts;
mod gif;
mod gl;
mod labels;
mod marks;
mod model;
mod model_factory;
mod movement_overlays;
mod overlays;
mod picture;
mod posed;
mod scenery;
mod stage;
mod terrain;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tests_with_files;

pub(crate) use camera::Camera;
pub(crate) use floors::{FootprintSurvey, Footprints, RoutePoint, Surroundings, corner_of};
pub(crate) use gif::{MOST_GIF_FRAMES, gif_cursors, image_io_error, write_gif};
pub(crate) use gl::{Canvas, Quality, Renderer, with_canvas};
pub(crate) use labels::Labels;
pub(crate) use overlays::Overlay;
pub(crate) use picture::{Scene, Theme};
pub(crate) use stage::{Moment, Stage, View};
