//! Running several bodies from a script, a tick at a time.

use super::script::{Command, Script, ScriptedObject, TICKS_A_SECOND};
use super::{Blocker, Body, BodyState, Error, Land, Object, Obstacle, StepReport, Surroundings, Tick};
use crate::assets::GameFiles;
use crate::types::Guid;

/// Objects, and the commands that they get over time. It is read from the script of `acreplay simulate`.
#[derive(Debug)]
pub struct Scenario(Script);

/// A script that cannot be read or run. Its text says where in the script, and why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ScenarioError(String);

/// A scenario being run. It yields each tick in turn, and ends after an error.
#[derive(Debug)]
pub struct Run<'a> {
    script: &'a Script,
    land: Land,
    /// In the script's order, as are their obstacles.
    bodies: Vec<Body>,
    obstacles: Vec<Obstacle>,
    ticks_done: u32,
    commands_done: usize,
}

impl Scenario {
    /// Reads a script, which is one JSON object.
    pub fn parse(text: &str) -> Result<Self, ScenarioError> {
        Script::parse(text).map(Self).map_err(|error| ScenarioError(format!("{error:#}")))
    }

    /// The keys of the script that mean nothing, each with its place, such as `commands[2].sped`.
    pub fn unknown_keys(&self) -> &[String] {
        &self.0.unknown_keys
    }

    /// Whether it names models or stands on land that only the game files have.
    pub fn needs_game_files(&self) -> bool {
        self.0.floor.is_none() || self.0.objects.iter().any(|object| object.setup.is_some())
    }

    /// Creates the objects in order, and lets each enter the world.
    pub fn start(&self, files: &GameFiles) -> Result<Run<'_>, ScenarioError> {
        let script = &self.0;
        let land = script.floor.map_or_else(|| Land::new(files), Land::level);
        let mut run = Run { script, land, bodies: Vec::new(), obstacles: Vec::new(), ticks_done: 0, commands_done: 0 };
        for (index, scripted) in script.objects.iter().enumerate() {
            let around = Surroundings::new(&run.land, &run.obstacles);
            let body = create(index, scripted, files, &around)
                .map_err(|error| ScenarioError(format!("{:?} cannot be created: {error}", scripted.name)))?;
            run.obstacles.push(body.obstacle());
            run.bodies.push(body);
        }
        Ok(run)
    }
}

/// An object's id is its place in the script.
fn create(
    index: usize,
    scripted: &ScriptedObject,
    files: &GameFiles,
    around: &Surroundings<'_>,
) -> anyhow::Result<Body> {
    let rig = match scripted.setup {
        Some(setup) => files.rig(setup, scripted.table)?,
        None => scripted.stand_in.rig(),
    };
    let mut object = Object::new(Guid(index as u32), scripted.kind, files, rig);
    object.state = scripted.state;
    object.scale = scripted.scale;
    object.friction = scripted.friction.unwrap_or(object.friction);
    object.elasticity = scripted.elasticity.unwrap_or(object.elasticity);
    object.run_rate = scripted.run_rate;
    object.target = scripted.target;
    let mut body = Body::new(object, &scripted.position)?;
    if let Some(state) = &scripted.spawn {
        body.apply(state);
    }
    body.enter_world(around)?;
    Ok(body)
}

impl Run<'_> {
    /// The objects as they are now, which before the first tick is as they entered the world.
    pub fn now(&self) -> Tick {
        self.tick(&vec![StepReport::default(); self.bodies.len()])
    }

    /// The objects' bodies, in the script's order.
    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    fn advance(&mut self) -> Result<Tick, ScenarioError> {
        let script = self.script;
        self.ticks_done += 1;
        let tick = self.ticks_done;
        let fail = |index: usize, error: Error| {
            ScenarioError(format!("at {:.3} s, {:?} cannot go on: {error}", seconds(tick), script.objects[index].name))
        };
        for due in script.commands[self.commands_done..].iter().take_while(|command| command.tick <= tick) {
            self.commands_done += 1;
            self.with_body(due.object, |body, around| obey(body, &due.command, around))
                .map_err(|error| fail(due.object, error))?;
        }
        let step = |index| self.with_body(index, Body::step).map_err(|error| fail(index, error));
        let reports = (0..script.objects.len()).map(step).collect::<Result<Vec<_>, _>>()?;
        Ok(self.tick(&reports))
    }

    /// Changes a body, and lets the others see the result.
    fn with_body<T>(&mut self, index: usize, change: impl FnOnce(&mut Body, &Surroundings<'_>) -> T) -> T {
        let result = change(&mut self.bodies[index], &Surroundings::new(&self.land, &self.obstacles));
        self.obstacles[index] = self.bodies[index].obstacle();
        result
    }

    fn tick(&self, reports: &[StepReport]) -> Tick {
        let state = |index: usize| self.state(&self.bodies[index], &reports[index]);
        let others = self.script.objects.iter().enumerate().filter(|&(index, _)| index != self.script.subject);
        Tick {
            time: seconds(self.ticks_done),
            subject: state(self.script.subject),
            others: others.map(|(index, object)| (object.name.clone(), state(index))).collect(),
        }
    }

    fn state(&self, body: &Body, report: &StepReport) -> BodyState {
        let name = |id: Guid| self.script.objects[id.0 as usize].name.clone();
        let position = body.position();
        let playing = body.animation().playing();
        // Adding 0 turns -0 into 0.
        let tidy = |vector: [f32; 3]| vector.map(|number| number + 0.0);
        BodyState {
            cell: position.cell,
            origin: position.origin,
            rotation: position.rotation.map(|number| number + 0.0),
            velocity: tidy(body.velocity()),
            contact: body.contact(),
            state: body.object().state,
            held_ethereal: body.is_held_ethereal(),
            substate: body.animation().cycle(),
            animation: playing.map(|playing| playing.animation),
            frame: playing.map(|playing| playing.frame),
            normal: body.contact_normal().map(tidy),
            sliding: body.wall_normal().map(tidy),
            touched: report.touched.iter().copied().map(name).collect(),
            blocked_by: report.blocked_by.map(|blocker| match blocker {
                Blocker::Object(id) => name(id),
                other => other.to_string(),
            }),
            steering_ended: report.steering_ended,
        }
    }
}

impl Iterator for Run<'_> {
    type Item = Result<Tick, ScenarioError>;

    fn next(&mut self) -> Option<Self::Item> {
        (self.ticks_done < self.script.ticks)
            .then(|| self.advance().inspect_err(|_| self.ticks_done = self.script.ticks))
    }
}

fn obey(body: &mut Body, command: &Command, around: &Surroundings<'_>) -> Result<(), Error> {
    match command {
        Command::Motion(state) => _ = body.apply(state),
        Command::SetState(state) => body.set_state(*state),
        Command::Vector { velocity, omega } => body.set_velocity(*velocity, *omega)?,
        Command::Jump { speed } => body.jump(*speed)?,
        Command::Teleport(position) => body.teleport(position, around)?,
        Command::Report(position) => body.glide_to(position, around)?,
        Command::Echo(position) => body.confirm(position)?,
        Command::Steer(order) => body.steer(order, around)?,
    }
    Ok(())
}

/// To the microsecond.
fn seconds(tick: u32) -> f64 {
    (f64::from(tick) / TICKS_A_SECOND * 1e6).round() / 1e6
}
