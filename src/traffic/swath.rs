//! The ground that a vehicle covers along its line, station by station.

use std::ops::Range;

use crate::geometry::{Area, OriginShift, Pose, Rect, Shift, Vec2, separation, shifts};

/// One hull holds this many stations.
const CHUNK: usize = 8;

/// The rank of a vehicle that keeps to its lane, which gives way to nobody.
pub(crate) const IN_LANE: u8 = u8::MAX;

/// Metres along a line, from one place to another.
pub(crate) type Stretch = (f32, f32);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Footing {
    pub height: f32,
    /// The seconds to here on an empty road.
    pub clock: f32,
    /// Of two vehicles that want this ground, the one with the greater goes first.
    pub rank: u8,
}

#[derive(Clone, Debug)]
pub(crate) struct Swath {
    /// At each station, the vehicle and then its trailers.
    bodies: Vec<Rect>,
    units: usize,
    footings: Vec<Footing>,
    hulls: Vec<Rect>,
    /// For each hull, whether all of it is in a lane.
    is_in_lane: Vec<bool>,
    spacing: f32,
    /// The vehicle's height.
    tall: f32,
}

/// One station of a swath, and the first and last of another's that it meets; all in metres along their lines.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting {
    pub at: f32,
    pub theirs: Stretch,
}

/// A stretch in outline, which shows of most pairs that they cannot meet.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ground {
    pub all: Area,
    off_lane: Area,
}

impl Ground {
    /// Whether [`Swath::meetings`] might find any.
    #[inline]
    pub fn may_meet(&self, other: &Self, margin: f32) -> bool {
        self.off_lane.grown(margin).overlaps(&other.all) | self.all.grown(margin).overlaps(&other.off_lane)
    }
}

shifts!(Ground: all, off_lane);

fn hull(bodies: &[Rect]) -> Rect {
    let frame = bodies[0].centre.towards(&bodies[bodies.len() - 1].centre, 0.5);
    let local = |rect: &Rect| {
        let centre = Pose { at: frame.local(rect.centre.at), facing: frame.local_direction(rect.centre.facing) };
        Rect { centre, half: rect.half }.area()
    };
    let extent = bodies.iter().fold(Area::EMPTY, |extent, rect| extent.joined(&local(rect)));
    let middle = 0.5 * (extent.min + extent.max);
    Rect { centre: Pose { at: frame.offset(middle.x, middle.y), ..frame }, half: extent.max - middle }
}

impl Swath {
    pub fn new(bodies: Vec<Rect>, footings: Vec<Footing>, spacing: f32, tall: f32) -> Self {
        let units = bodies.len() / footings.len();
        let is_in_lane =
            footings.chunks(CHUNK).map(|chunk| chunk.iter().all(|footing| footing.rank == IN_LANE)).collect();
        Self {
            is_in_lane,
            hulls: bodies.chunks(CHUNK * units).map(hull).collect(),
            bodies,
            units,
            footings,
            spacing,
            tall,
        }
    }

    #[inline]
    fn station(&self, along: f32) -> usize {
        ((along / self.spacing + 0.5) as usize).min(self.footings.len() - 1)
    }

    fn stations(&self, (from, to): Stretch) -> Range<usize> {
        self.station(from)..self.station(to.max(from)) + 1
    }

    /// The same in pieces, each with its hull.
    fn chunks(&self, stretch: Stretch) -> impl Iterator<Item = (Range<usize>, &Rect)> + Clone {
        self.chunks_of(self.stations(stretch))
    }

    #[inline]
    fn chunks_of(&self, Range { start, end }: Range<usize>) -> impl Iterator<Item = (Range<usize>, &Rect)> + Clone {
        (start / CHUNK..=(end - 1) / CHUNK)
            .map(move |chunk| (start.max(chunk * CHUNK)..end.min((chunk + 1) * CHUNK), &self.hulls[chunk]))
    }

    #[inline]
    fn units_at(&self, station: usize) -> &[Rect] {
        &self.bodies[station * self.units..][..self.units]
    }

    /// The vehicle itself.
    pub fn body_at(&self, along: f32) -> &Rect {
        &self.units_at(self.station(along))[0]
    }

    pub fn at(&self, along: f32) -> &Footing {
        &self.footings[self.station(along)]
    }

    /// The seconds that a stretch takes from `speed`, with this `acceleration`.
    #[inline]
    pub fn seconds(&self, (from, to): Stretch, speed: f32, acceleration: f32) -> f32 {
        let gaining = ((speed * speed + 2.0 * acceleration * (to - from).max(0.0)).sqrt() - speed) / acceleration;
        gaining.max(self.at(to).clock - self.at(from).clock)
    }

    pub fn area(&self, stretch: Stretch) -> Area {
        self.chunks(stretch).fold(Area::EMPTY, |area, (_, hull)| area.joined(&hull.area()))
    }

    /// What holds all of a stretch, and what holds the part of it that is not in a lane.
    pub fn ground(&self, stretch: Stretch) -> Ground {
        self.chunks(stretch).fold(Ground::default(), |Ground { all, off_lane }, (stations, hull)| {
            let (area, is_in_lane) = (hull.area(), self.is_in_lane[stations.start / CHUNK]);
            Ground { all: all.joined(&area), off_lane: if is_in_lane { off_lane } else { off_lane.joined(&area) } }
        })
    }

    /// Points of a stretch, at most `apart` metres from each other.
    pub fn samples(&self, (from, to): Stretch, apart: f32) -> impl Iterator<Item = Vec2> {
        let to = to.min(self.spacing * self.footings.len() as f32);
        (0..=((to - from) / apart).ceil() as usize)
            .map(move |step| self.body_at((from + step as f32 * apart).min(to)).centre.at)
    }

    #[inline]
    fn gap(&self, station: usize, rect: &Rect) -> f32 {
        self.units_at(station).iter().fold(f32::MAX, |least, unit| least.min(separation(unit, rect)))
    }

    #[inline]
    fn is_level(&self, station: usize, low: f32, tall: f32) -> bool {
        let own = self.footings[station].height;
        low < own + self.tall && own < low + tall
    }

    /// How far along a stretch the vehicle first comes within `margin` of something that stands `tall` on `low`.
    pub fn contact(&self, stretch: Stretch, rect: &Rect, (low, tall): (f32, f32), margin: f32) -> Option<f32> {
        let near = self.chunks(stretch).filter(|(_, hull)| separation(hull, rect) < margin);
        let mut stations = near.flat_map(|(stations, _)| stations);
        let first = stations.find(|&station| self.gap(station, rect) < margin && self.is_level(station, low, tall))?;
        let before = first.saturating_sub(1);
        let further = (self.gap(before, rect) - margin).clamp(0.0, self.spacing);
        Some((before as f32 * self.spacing + further).max(stretch.0))
    }

    /// Visits, in order, the stations of `ours` that come within `margin` of `theirs` of `other`, while `visit` says to.
    /// Stretches on which both are in a lane are passed over: there the two are apart, or one follows the other.
    pub fn meetings(
        &self,
        ours: Stretch,
        (other, theirs): (&Self, Stretch),
        margin: f32,
        mut visit: impl FnMut(Meeting) -> bool,
    ) {
        let (chunks, around) = (other.chunks(theirs), other.area(theirs).grown(margin));
        for (stations, hull) in self.chunks(ours).filter(|(_, hull)| hull.area().overlaps(&around)) {
            let is_in_lane = self.is_in_lane[stations.start / CHUNK];
            let may_meet = |(theirs, around): &(Range<usize>, &Rect)| {
                !(is_in_lane && other.is_in_lane[theirs.start / CHUNK]) && separation(hull, around) < margin
            };
            let mut near = chunks.clone().filter(may_meet).map(|near| near.0);
            let Some(first) = near.next() else { continue };
            let near = first.start..near.last().map_or(first.end, |last| last.end);
            for station in stations {
                // The hulls show which of theirs are worth trying.
                let is_near = |(_, hull): &(Range<usize>, &Rect)| self.gap(station, hull) < margin;
                let mut parts = other.chunks_of(near.clone()).filter(is_near).map(|part| part.0);
                let Some(first) = parts.next() else { continue };
                let near = first.start..parts.last().map_or(first.end, |last| last.end);
                let low = self.footings[station].height;
                let gap = |theirs: usize| {
                    let gaps = self.units_at(station).iter().map(|unit| other.gap(theirs, unit));
                    if other.is_level(theirs, low, self.tall) { gaps.fold(f32::MAX, f32::min) - margin } else { 0.0 }
                };
                let Some(first) = other.march(near.clone(), gap) else { continue };
                let last = other.march((first..near.end).rev(), gap).unwrap_or(first);
                let theirs = (first as f32 * other.spacing, last as f32 * other.spacing);
                if !visit(Meeting { at: station as f32 * self.spacing, theirs }) {
                    return;
                }
            }
        }
    }

    /// The first of `stations` whose `gap` is negative, passing over those that cannot be.
    #[inline]
    fn march(&self, mut stations: impl Iterator<Item = usize>, gap: impl Fn(usize) -> f32) -> Option<usize> {
        /// A corner moves at most this many times as far as the axle.
        const SWING: f32 = 1.5;
        let mut skip = 0;
        loop {
            let station = stations.nth(skip)?;
            match gap(station) {
                gap if gap < 0.0 => return Some(station),
                gap => skip = (gap / (SWING * self.spacing)) as usize,
            }
        }
    }
}

impl Shift for Swath {
    fn shift(&mut self, by: &mut OriginShift) {
        self.bodies.shift(by);
        self.hulls.shift(by);
        self.footings.iter_mut().for_each(|footing| footing.height += by.rise());
    }
}
