//! The loop as a GIF, seen as the viewport sees it.

use super::Content;
use crate::scene::{MOST_GIF_FRAMES, Moment, Stage, gif_cursors, write_gif};
use crate::types::{Time, counted};
use crate::viewer::model::Model;
use crate::viewer::panels::Shot;

const FPS: u32 = 25;
const SIZE: [u32; 2] = [640, 360];

pub(super) fn of_loop(model: &Model, [from, to]: [Time; 2], shot: Shot) -> Result<Content, String> {
    let shared = model.document.replay.clone();
    let (id, selected) = (model.session, model.selected);
    let cursors = {
        let replay = shared.read();
        gif_cursors(&replay, replay.cursor_at(from), to, FPS)
    };
    let cursors = cursors.ok_or(format!("a GIF lasts less than {} s; shorten the loop", MOST_GIF_FRAMES / FPS))?;
    let Shot { mut view, mut anchor, mut is_aimed } = shot;
    view.selected = selected;
    Ok(Box::new(move |out, exporter| {
        let mut stage = Stage::blocking();
        let pictures = cursors.iter().enumerate().map(|(done, &cursor)| {
            exporter.reach(done as f32 / cursors.len() as f32)?;
            let replay = shared.read();
            let session = replay.session_or_empty(id);
            let moment = Moment { session, cursor, entities: &session.scene_at(cursor) };
            let origin = |guid| Some(session.transform_at(guid, cursor)?.origin).filter(|origin| origin.is_finite());
            // A viewport that has never been shown has no camera to take over.
            if !is_aimed
                && let Some((guid, camera)) = selected
                    .into_iter()
                    .chain(session.player_at(cursor))
                    .find_map(|it| Some((it, stage.aim(&moment, it)?)))
            {
                view.camera = camera;
                anchor = origin(guid).map(|origin| (guid, origin));
                is_aimed = true;
            }
            if let Some((guid, before)) = &mut anchor
                && let Some(now) = origin(*guid)
            {
                view.camera.target += now - std::mem::replace(before, now);
            }
            let scene = stage.scene(&moment, &view);
            drop(replay);
            exporter.draw(scene, SIZE)
        });
        write_gif(out, pictures, FPS)?;
        Ok(counted(cursors.len(), "picture"))
    }))
}
