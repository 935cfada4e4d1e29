//! Moves a body as the client does: by its animation, by gravity and by steering, among the obstacles around it.
//!
//! Start from [`Body`]. Each [`Body::step`] advances it by 1/30 s in its [`Surroundings`], which are the [`Land`] and
//! the other objects, as [`Obstacle`]s. A step changes nothing but the body, and the same steps give the same bits.
//! A [`Scenario`] runs several bodies from a script.
//!
//! ```
//! use acreplay::motion::{MotionState, StandInKind};
//! use acreplay::physics::{Body, Contact, Kind, Land, Object, Surroundings};
//! use acreplay::{CellId, GameFiles, Guid, MotionCommand, PhysicsState, Position, Stance};
//!
//! let land = Land::level(0.0);
//! let around = Surroundings::new(&land, &[]);
//! let mut walker = Object::new(Guid(1), Kind::Creature, &GameFiles::stand_ins(), StandInKind::Player.rig());
//! walker.state = PhysicsState::GRAVITY;
//!
//! let mut body = Body::new(walker, &Position::facing(CellId(0xA9B4_0001), [10.0, 10.0, 0.0], 90.0))?;
//! body.enter_world(&around)?;
//! body.apply(&MotionState::new(Stance::NON_COMBAT, MotionCommand::RUN_FORWARD));
//! for _ in 0..30 {
//!     body.step(&around)?;
//! }
//!
//! assert_eq!(body.contact(), Contact::Walkable);
//! assert!((body.position().origin[0] - 14.0).abs() < 0.01);
//! # Ok::<(), acreplay::physics::Error>(())
//! ```

mod body;
mod error;
mod geometry;
mod gliding;
mod land;
mod locomotion;
mod object;
mod obstacle;
mod outline;
mod passage;
mod place;
mod placing;
mod scenario;
mod script;
mod steering;
mod step;
mod sweep;
#[cfg(test)]
mod tests;
mod tick;

pub use body::{Body, Contact};
pub use error::Error;
pub(crate) use error::{check_position, check_velocity};
pub use land::Land;
pub use locomotion::{jump_speed, run_rate};
pub use object::{Kind, Object, PkStatus};
pub use obstacle::{Blocker, Obstacle, Surroundings};
pub use outline::Outline;
pub use passage::Passage;
pub use scenario::{Run, Scenario, ScenarioError};
pub use steering::{Destination, Steering, SteeringEnd};
pub(crate) use step::GRAVITY;
pub use step::StepReport;
pub use tick::{BodyState, Tick};

/// The client's tolerance for lengths, speeds and angles alike.
const EPSILON: f64 = 0.0002;
