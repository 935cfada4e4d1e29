//! The small map in a corner of the 3D view. North is up, and the camera's target is in the middle.

use eframe::egui::{
    Align2, CursorIcon, Mesh, Painter, Pos2, Rect, Role, Sense, Shape, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, vec2,
};
use glam::{DVec2, DVec3};

use crate::scene::{Camera, RoutePoint, Surroundings, corner_of};
use crate::types::ItemType;
use crate::viewer::action::ModelAction;
use crate::viewer::theme::SMALL;
use crate::viewer::view::View;
use crate::world::EntityState;

/// How many points of the route are drawn on each side of the cursor.
const ROUTE_POINTS: usize = 1500;
/// A click this many points from the route still hits it.
const REACH: f32 = 10.0;
/// The map's width in metres: at first, and at the ends of its zoom.
const METRES: f32 = 90.0;
const FEWEST_METRES: f32 = 20.0;
const MOST_METRES: f32 = 600.0;

pub(super) struct Map {
    metres: f32,
}

impl Default for Map {
    fn default() -> Self {
        Self { metres: METRES }
    }
}

/// One frame of the map.
struct MapPainter<'a> {
    painter: Painter,
    view: &'a View<'a>,
    surroundings: &'a Surroundings,
    rect: Rect,
    middle: DVec2,
    points_per_metre: f32,
}

impl Map {
    /// Where it goes in a viewport, if that has room for it.
    pub(super) fn place(viewport: Rect) -> Option<Rect> {
        let side = (viewport.size().min_elem() * 0.32).min(200.0).floor();
        (side >= 80.0).then(|| Align2::RIGHT_BOTTOM.align_size_within_rect(Vec2::splat(side), viewport.shrink(6.0)))
    }

    pub(super) fn show(
        &mut self,
        ui: &Ui,
        view: &View<'_>,
        rect: Rect,
        camera: &Camera,
        surroundings: &Surroundings,
        entities: &[EntityState],
    ) {
        let response = ui.interact(rect, ui.scope_id().with("map"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Map"));
        if response.hovered() {
            let zoom = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp());
            self.metres = (self.metres / zoom).clamp(FEWEST_METRES, MOST_METRES);
        }
        ui.painter().rect(rect, 4.0, view.palette.panel, (1.0, view.palette.line), StrokeKind::Inside);
        let map = MapPainter {
            painter: ui.painter_at(rect.shrink(1.0)),
            view,
            surroundings,
            rect,
            middle: camera.target.truncate(),
            points_per_metre: rect.width() / self.metres,
        };
        let route = &view.model.index.footprints.route;
        let now = route.partition_point(|point| point.at <= view.cursor);
        let route = &route[now.saturating_sub(ROUTE_POINTS)..route.len().min(now + ROUTE_POINTS)];
        map.floors();
        map.sight(camera);
        map.route(route);
        map.entities(entities);
        map.north_and_scale();

        let pointer = response.interact_pointer_pos().or(response.hover_pos());
        if let Some(point) = pointer.and_then(|pointer| map.point_near(route, pointer)) {
            map.painter.circle_stroke(map.on_map(point.place), 4.0, (1.5, view.palette.strong));
            if response.clicked() {
                view.ask(ModelAction::Jump(point.at, view.session.player_at(point.at)));
            }
            response
                .on_hover_cursor(CursorIcon::PointingHand)
                .on_hover_text_at_pointer(format!("Go to {} s", point.at.time));
        }
    }
}

impl MapPainter<'_> {
    fn on_map(&self, place: DVec3) -> Pos2 {
        let metres = (place.truncate() - self.middle).as_vec2();
        self.rect.center() + vec2(metres.x, -metres.y) * self.points_per_metre
    }

    fn floors(&self) {
        let mut mesh = Mesh::default();
        for (is_on_storey, share) in [(false, 0.1), (true, 0.4)] {
            let colour = self.view.palette.tint(self.view.palette.weak, share);
            for (block, levels) in &self.surroundings.blocks {
                let corner = self.on_map(corner_of(*block));
                let levels = levels.iter().filter(|level| self.surroundings.is_on_storey(level.height) == is_on_storey);
                for &(first, length) in levels.flat_map(|level| &level.rows) {
                    let north_west = corner + vec2(first.x as f32, -(first.y + 1) as f32) * self.points_per_metre;
                    let row = Rect::from_min_size(north_west, vec2(length as f32, 1.0) * self.points_per_metre);
                    if row.intersects(self.rect) {
                        mesh.add_colored_rect(row, colour);
                    }
                }
            }
        }
        self.painter.add(mesh);
    }

    /// A wedge in the direction that the camera looks in.
    fn sight(&self, camera: &Camera) {
        let mut mesh = Mesh::default();
        mesh.colored_vertex(self.rect.center(), self.view.palette.strong.gamma_multiply(0.22));
        for turn in [-26.0, 26.0] {
            let edge = self.rect.center() + compass(camera.heading + turn) * self.rect.width() * 0.3;
            mesh.colored_vertex(edge, Default::default());
        }
        mesh.add_triangle(0, 1, 2);
        self.painter.add(mesh);
    }

    /// The way behind is bright, and the way ahead and that on other storeys are faint.
    fn route(&self, route: &[RoutePoint]) {
        let palette = self.view.palette;
        let mut mesh = Mesh::default();
        // Backwards, so that the way behind lies over the way ahead.
        for leg in route.windows(2).rev().filter(|leg| leg[1].is_joined && self.surroundings.holds(leg[1].cell)) {
            let [from, to] = [&leg[0], &leg[1]].map(|point| self.on_map(point.place));
            if !Rect::from_two_pos(from, to).intersects(self.rect) {
                continue;
            }
            let colour = if leg[1].at <= self.view.cursor { palette.accent } else { palette.tint(palette.text, 0.62) };
            let colour = if self.is_on_storey(&leg[1]) { colour } else { colour.gamma_multiply(0.25) };
            // A strip that fades to each side has smooth edges, and costs far less than a stroke.
            let aside = (to - from).normalized().rot90() * 1.2;
            let first = mesh.vertices.len() as u32;
            for end in [from, to] {
                mesh.colored_vertex(end - aside, Default::default());
                mesh.colored_vertex(end, colour);
                mesh.colored_vertex(end + aside, Default::default());
            }
            mesh.indices.extend([0, 1, 3, 1, 4, 3, 1, 2, 4, 2, 5, 4].map(|corner| first + corner));
        }
        self.painter.add(mesh);
    }

    fn is_on_storey(&self, point: &RoutePoint) -> bool {
        self.surroundings.is_on_storey(point.place.z as f32)
    }

    /// A dot for each creature on the storey and for the selection, and an arrowhead for the player.
    fn entities(&self, entities: &[EntityState]) {
        let View { palette, model, session, cursor, .. } = self.view;
        let player = session.player_at(*cursor);
        let mut arrowhead = None;
        for entity in entities.iter().filter(|entity| entity.cell().is_some_and(|cell| self.surroundings.holds(cell))) {
            let Some(transform) = entity.transform else { continue };
            let at = self.on_map(transform.origin);
            let is_creature = entity.description.as_ref().is_some_and(|it| it.item_type.is(ItemType::CREATURE));
            if player == Some(entity.guid) {
                let ahead = compass(transform.heading());
                arrowhead = Some(vec![
                    at + ahead * 7.0,
                    at - ahead * 4.0 - ahead.rot90() * 4.5,
                    at - ahead * 4.0 + ahead.rot90() * 4.5,
                ]);
            } else if model.selected == Some(entity.guid) {
                self.painter.circle(at, 3.0, palette.strong, (1.0, palette.panel));
            } else if is_creature && self.surroundings.is_on_storey(transform.origin.z as f32) {
                self.painter.circle_filled(at, 2.0, palette.good);
            }
        }
        self.painter
            .extend(arrowhead.map(|corners| Shape::convex_polygon(corners, palette.changed, (1.0, palette.panel))));
    }

    fn north_and_scale(&self) {
        let palette = self.view.palette;
        let tip = self.rect.right_top() + vec2(-11.0, 5.0);
        let needle = vec![tip, tip + vec2(4.0, 8.0), tip + vec2(-4.0, 8.0)];
        self.painter.add(Shape::convex_polygon(needle, palette.strong, Stroke::NONE));
        self.painter.text(tip + vec2(0.0, 9.0), Align2::CENTER_TOP, "N", SMALL, palette.strong);

        let length = |metres: f32| metres * self.points_per_metre;
        let metres =
            [100.0, 50.0, 20.0, 10.0].into_iter().find(|&it| length(it) < self.rect.width() * 0.3).unwrap_or(5.0);
        let start = self.rect.left_bottom() + vec2(6.0, -6.0);
        self.painter.hline(start.x..=start.x + length(metres), start.y, (1.0, palette.text));
        self.painter.text(start - vec2(0.0, 1.0), Align2::LEFT_BOTTOM, format!("{metres} m"), SMALL, palette.text);
    }

    /// The point of the route that a click means. One on this storey goes before any on another, and of those that
    /// are about as near, the one that is nearest in time.
    fn point_near<'a>(&self, route: &'a [RoutePoint], pointer: Pos2) -> Option<&'a RoutePoint> {
        let distance = |point: &RoutePoint| self.on_map(point.place).distance(pointer);
        let in_reach = route.iter().filter(|point| self.surroundings.holds(point.cell) && distance(point) < REACH);
        in_reach.min_by_key(|point| {
            (!self.is_on_storey(point), (distance(point) / 2.0) as u32, (point.at.time - self.view.cursor.time).0.abs())
        })
    }
}

/// The direction of a compass heading on the map.
fn compass(degrees: f32) -> Vec2 {
    let (east, north) = degrees.to_radians().sin_cos();
    vec2(east, -north)
}
