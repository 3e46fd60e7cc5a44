//! The snapshot of all that moves, which drivers read while they decide.

use std::sync::Arc;

use super::grid::Grid;
use super::prediction::pieces;
use super::{Actor, Congestion, DriverId, Outline, Role};
use crate::geometry::{Area, OriginShift, Shift, Up, Vec2, length};
use crate::scene::Scene;

#[derive(Clone, Debug, Default)]
pub(crate) struct Traffic {
    /// One for each driver's slot, then their trailers, and then the moving bodies.
    pub actors: Vec<Actor>,
    /// One for each actor that is in use. Whoever changes a driver's actor renews it.
    pub outlines: Vec<Outline>,
    grid: Grid,
    /// The same for those that are not steady.
    unsteady: Grid,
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

impl Traffic {
    pub fn driver(&self, id: DriverId) -> Option<&Actor> {
        self.actors.get(id.slot as usize).filter(|actor| actor.driver == Some(id) && actor.role != Role::Absent)
    }

    /// Takes in the scene's moving bodies after the first `drivers` actors, and indexes them all.
    pub fn index(&mut self, drivers: usize, scene: &dyn Scene, up: Up) {
        let mut count = drivers;
        for slot in 0..drivers {
            let tows = self.outlines[slot].tows && self.outlines[slot].role != Role::Absent;
            let Some(tow) = tows.then(|| self.actors[slot].tow.as_mut()).flatten() else { continue };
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
        self.outlines.truncate(drivers);
        self.outlines.extend(self.actors[drivers..count].iter().map(Actor::outline));
        self.sort();
    }

    fn sort(&mut self) {
        self.callers.clear();
        self.sirens.clear();
        let (mut widest, mut cooperating) = (Area::around([Vec2::zeros()]), 0);
        for (index, outline) in self.outlines.iter().enumerate().filter(|(_, outline)| outline.role != Role::Absent) {
            if outline.role == Role::Cooperating {
                widest = widest.joined(&Area { max: Vec2::new(outline.width, outline.turning_radius), ..widest });
                cooperating += 1;
            }
            if outline.is_calling {
                self.callers.push(index);
            }
            if outline.has_siren {
                self.sirens.push(index);
            }
        }
        let present = |index: usize| Some(&self.outlines[index]).filter(|outline| outline.role != Role::Absent);
        self.grid.rebuild(self.outlines.len(), |index| Some(present(index)?.area));
        self.unsteady
            .rebuild(self.outlines.len(), |index| Some(present(index).filter(|outline| !outline.is_steady)?.area));
        (self.widest, self.widest_turn, self.cooperating) = (widest.max.x, widest.max.y, cooperating);
    }

    /// Takes in an actor's new trajectory, for the rest of this tick.
    pub(super) fn reindex(&mut self, slot: usize) {
        self.show_trailers(slot);
        for index in self.trailers_of(slot).chain([slot]) {
            self.outlines[index] = self.actors[index].outline();
            self.grid.replace(index, &self.outlines[index].area);
        }
    }

    /// Visits, by index, each actor that is in `area` or means to enter it.
    #[inline]
    pub fn crossing(&self, area: &Area, visit: impl FnMut(usize)) {
        self.grid.visit(area, visit);
    }

    /// Whether nothing in `area` has lately changed its way or its speed, that the driver in `slot` would have to mind.
    /// One that `trusts` other drivers need not mind those that heed it.
    #[inline]
    pub fn is_steady_in(&self, area: &Area, slot: usize, trusts: bool) -> bool {
        let (keeps_lane, mut is_steady) = (self.outlines[slot].keeps_lane, true);
        self.unsteady.visit(area, |index| {
            let other = &self.outlines[index];
            is_steady &= index == slot || keeps_lane && other.keeps_lane || trusts && !other.is_unruly;
        });
        is_steady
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
        self.outlines.iter_mut().zip(&self.actors).for_each(|(outline, actor)| *outline = actor.outline());
        self.sort();
        #[cfg(feature = "roads")]
        self.index_road_users();
    }
}
