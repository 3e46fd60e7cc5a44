//! Where a car is on its route, and which waypoint comes next.

use std::sync::Arc;

use crate::context::{Context, EventKind};
use crate::geometry::shifts;
use crate::path::{Line, Path, Route, Section, Stage, Suitability, Tour};

/// Distances are those of the car's centre.
#[derive(Clone, Debug)]
pub(super) struct Cursor {
    pub route: Arc<Route>,
    pub section: usize,
    /// What is wanted of the route at every decision, kept here since each pointer that is followed costs a large fleet
    /// a wait for memory: the section's line, the distance to its start unless the route is a stage, and what it suits.
    pub line: Arc<Line>,
    start: Option<f64>,
    pub suits: Suitability,
    pub along: f32,
    /// The next waypoint in the section, and the next with a wait.
    pub mark: usize,
    pub waiting_mark: Option<usize>,
    /// The distance to the next waypoint.
    pub to_mark: f32,
    /// Measured as [`round`](Self::round) is.
    pub lap_length: f64,
}

impl Cursor {
    pub fn new(route: Arc<Route>, (section, along): (usize, f32), tour: Tour) -> Self {
        let last = route.sections.len() - 1;
        let lap_length =
            if route.stage.is_some() { tour.length() } else { route.place(last, route.sections[last].line.length()) };
        let (line, start, suits) = (
            route.sections[section].line.clone(),
            route.stage.is_none().then(|| route.place(section, 0.0)),
            route.suitability(),
        );
        let mut cursor =
            Self { route, section, line, start, suits, along, mark: 0, waiting_mark: None, to_mark: 0.0, lap_length };
        cursor.find_marks(tour.path);
        cursor
    }

    pub fn section(&self) -> &Section {
        &self.route.sections[self.section]
    }

    /// The distance from the start of the lap.
    #[inline]
    pub fn round(&self) -> f64 {
        self.start
            .map_or_else(|| self.route.place(self.section, self.along), |start| f64::from(start as f32 + self.along))
    }

    #[inline]
    pub fn stage(&self) -> Option<&Stage> {
        self.start.is_none().then(|| self.route.stage.as_ref()).flatten()
    }

    /// The metres to drive to where [`round`](Self::round) is greater by `ahead`.
    pub fn distance_on(&self, ahead: f64) -> f32 {
        let Some(stage) = self.stage() else { return ahead as f32 };
        let place = self.round() + ahead;
        match (place < stage.drawn.end).then(|| self.route.find(place)) {
            Some((section, along)) if section == self.section && along > 0.0 => along - self.along,
            _ => ahead as f32,
        }
    }

    /// Whether the path goes on beyond the end of its section, in a later stage.
    pub fn is_cut_short(&self, tour: Tour) -> bool {
        let goes_on = |stage: &Stage| tour.is_closed() || stage.drawn.end < self.lap_length;
        self.section + 1 == self.route.sections.len() && self.stage().is_some_and(goes_on)
    }

    /// Whether the car should be in another stage by now. It would rather not change within `room` metres of a stop.
    pub fn has_left_its_stage(&self, room: f32) -> bool {
        let Some(stage) = self.stage() else { return false };
        let (round, is_clear) = (self.round(), (room..self.line.length() - room).contains(&self.along));
        let is_past = stage.own.end < stage.drawn.end
            && round > if is_clear { stage.own.end } else { stage.own.end.midpoint(stage.drawn.end) };
        is_past || stage.drawn.start < stage.own.start && round < stage.own.start.midpoint(stage.drawn.start)
    }

    /// Has the same waypoint come next as did for `before`, which is at the same place in another stage.
    pub fn take_over_from(&mut self, before: &Self, path: &Path) {
        let (marks, next) = (&self.route.sections[self.section].marks, before.section().marks.get(before.mark));
        let same = (0..marks.len()).filter(|&mark| next.is_some_and(|next| next.1 == marks[mark].1));
        if let Some(mark) = same.min_by_key(|mark| mark.abs_diff(self.mark)) {
            self.head_for(mark, marks[mark].0 - self.along, path);
        }
    }

    /// Makes the waypoint with this number in the section the next, `ahead` metres on.
    pub fn head_for(&mut self, mark: usize, ahead: f32, path: &Path) {
        (self.mark, self.to_mark) = (mark, ahead);
        self.find_wait(path);
    }

    pub fn distance_to(&self, mark: usize) -> f32 {
        let Section { line, marks, .. } = self.section();
        self.to_mark + marks[mark].0 - marks[self.mark].0 + if mark < self.mark { line.length() } else { 0.0 }
    }

    /// Looks up the next waypoint after a jump. One that the car is all but at still lies ahead.
    fn find_marks(&mut self, path: &Path) {
        let Section { line, marks, .. } = &self.route.sections[self.section];
        self.mark = marks.partition_point(|mark| mark.0 < self.along - line.spacing());
        let mut from = self.along;
        if line.is_loop() && self.mark == marks.len() {
            (self.mark, from) = (0, from - line.length());
        }
        self.to_mark = marks.get(self.mark).map_or(f32::INFINITY, |mark| mark.0 - from);
        self.find_wait(path);
    }

    fn find_wait(&mut self, path: &Path) {
        let Section { line, marks, .. } = self.section();
        let mut ahead = (self.mark..marks.len()).chain(0..if line.is_loop() { self.mark } else { 0 });
        self.waiting_mark = ahead.find(|&mark| path.waypoints()[marks[mark].1].wait().is_some());
    }

    pub fn pass_mark(&mut self, path: &Path, context: &mut Context) {
        let Section { line, marks, .. } = &self.route.sections[self.section];
        let (passed, (at, waypoint)) = (self.mark, marks[self.mark]);
        context.emit(EventKind::Waypoint(waypoint));
        self.mark = if line.is_loop() { (passed + 1) % marks.len() } else { passed + 1 };
        let seam = if self.mark <= passed { line.length() } else { 0.0 };
        self.to_mark += marks.get(self.mark).map_or(f32::INFINITY, |next| next.0 - at + seam);
        if self.waiting_mark == Some(passed) {
            self.find_wait(path);
        }
    }

    /// Goes on to the next section, whose first waypoint is the one just passed.
    pub fn turn_round(&mut self, path: &Path) {
        self.section = (self.section + 1) % self.route.sections.len();
        (self.line, self.start) =
            (self.section().line.clone(), self.start.map(|_| self.route.place(self.section, 0.0)));
        (self.along, self.mark) = (0.0, 1);
        self.to_mark = self.section().marks.get(1).map_or(f32::INFINITY, |mark| mark.0);
        self.find_wait(path);
    }
}

shifts!(Cursor: route, line);
