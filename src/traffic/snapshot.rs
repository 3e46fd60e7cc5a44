//! The snapshot of all that moves, which drivers read while they decide.

use std::sync::Arc;

use super::grid::Grid;
use super::prediction::pieces;
use super::{Actor, Congestion, DriverId, Role};
use crate::geometry::{Area, OriginShift, Shift, Up, Vec2, length};
use crate::scene::Scene;

#[derive(Clone, Debug, Default)]
pub(crate) struct Traffic {
    /// One for each driver's slot, then their trailers, and then the moving bodies.
    pub actors: Vec<Actor>,
    /// The area that each actor's trajectory covers, apart from the actors so that it stays in cache.
    areas: Vec<Area>,
    /// The furthest that any area reaches from its actor, along each axis.
    reach: Vec2,
    grid: Grid,
    #[cfg(feature = "roads")]
    pub(super) road_users: Grid,
    /// The actors that have something to say on the radio.
    pub(super) callers: Vec<usize>,
    /// The greatest width and turning radius among the cars that cooperate, and how many do.
    pub widest: f32,
    pub widest_turn: f32,
    pub cooperating: usize,
    /// The slots of the cars that have their sirens on.
    pub sirens: Vec<usize>,
    pub congestion: Arc<Congestion>,
}

#[inline]
fn reach_of(area: &Area, from: Vec2) -> Vec2 {
    (area.max - from).sup(&(from - area.min))
}

impl Traffic {
    pub fn driver(&self, id: DriverId) -> Option<&Actor> {
        self.actors.get(id.slot as usize).filter(|actor| actor.driver == Some(id) && actor.role != Role::Absent)
    }

    /// Takes in the scene's moving bodies after the first `drivers` actors, and indexes them all.
    pub fn index(&mut self, drivers: usize, scene: &dyn Scene, up: Up) {
        let mut count = drivers;
        for slot in 0..drivers {
            let Actor { tow: Some(tow), role: Role::Cooperating | Role::Heedless | Role::Parked, .. } =
                &mut self.actors[slot]
            else {
                continue;
            };
            (tow.first, count) = (count, count + tow.bodies.len());
            self.actors.resize_with(self.actors.len().max(count), Actor::default);
            self.show_trailers(slot);
        }
        scene.moving_bodies(&mut |body| {
            for piece in pieces(&body, up).filter(|_| body.is_sane()) {
                count += 1;
                self.actors.resize_with(self.actors.len().max(count), Actor::default);
                self.actors[count - 1].mirror(&body, piece);
            }
        });
        self.actors[count..].iter_mut().for_each(|spare| spare.role = Role::Absent);
        self.areas.resize(count, Area::EMPTY);
        self.sort();
    }

    fn sort(&mut self) {
        self.widest_turn = 0.0;
        self.callers.clear();
        self.sirens.clear();
        let (mut reach, mut widest, mut cooperating) = (Vec2::zeros(), 0.0_f32, 0);
        let present =
            self.actors.iter().zip(&mut self.areas).enumerate().filter(|(_, (actor, _))| actor.role != Role::Absent);
        self.grid.rebuild(present.map(|(index, (actor, area))| {
            let at = actor.body.centre.at;
            *area = actor.trajectory.area.joined(&actor.body.area());
            reach = reach.sup(&reach_of(area, at));
            if actor.role == Role::Cooperating {
                (widest, cooperating) = (widest.max(2.0 * actor.body.half.y), cooperating + 1);
                self.widest_turn = self.widest_turn.max(actor.turning_radius);
            }
            self.callers.extend(actor.call.as_ref().and_then(|call| call.subject).map(|_| index));
            if actor.siren.is_some() {
                self.sirens.push(index);
            }
            (index, at)
        }));
        (self.reach, self.widest, self.cooperating) = (reach, widest, cooperating);
    }

    /// Takes in an actor's new trajectory, for the rest of this tick.
    pub(super) fn reindex(&mut self, slot: usize) {
        self.show_trailers(slot);
        for index in self.trailers_of(slot).chain([slot]) {
            let actor = &self.actors[index];
            self.areas[index] = actor.trajectory.area.joined(&actor.body.area());
            self.reach = self.reach.sup(&reach_of(&self.areas[index], actor.body.centre.at));
        }
    }

    /// Visits, by index, each actor that is in `area` or means to enter it.
    #[inline]
    pub fn crossing(&self, area: &Area, mut visit: impl FnMut(usize)) {
        let wide = Area { min: area.min - self.reach, max: area.max + self.reach };
        self.grid.visit(&wide, |index| {
            if self.areas[index].overlaps(area) {
                visit(index);
            }
        });
    }

    /// The same as [`within`](Self::within), less those that cannot be in the way of `car`.
    pub fn near<'a>(&'a self, car: &Actor, at: Vec2, range: f32, mut visit: impl FnMut(&'a Actor)) {
        self.within(at, range, |other| {
            if other.driver == car.driver && !other.is_towed || car.minds(other) {
                visit(other);
            }
        });
    }

    /// Visits each actor whose centre is within `range` metres of `at`.
    pub fn within<'a>(&'a self, at: Vec2, range: f32, mut visit: impl FnMut(&'a Actor)) {
        self.grid.visit(&Area::around([at]).grown(range), |index| {
            if length(self.actors[index].body.centre.at - at) <= range {
                visit(&self.actors[index]);
            }
        });
    }
}

impl Shift for Traffic {
    fn shift(&mut self, by: &mut OriginShift) {
        self.actors.shift(by);
        // It is taken afresh within a second.
        self.congestion = Arc::default();
        self.sort();
        #[cfg(feature = "roads")]
        self.index_road_users();
    }
}
