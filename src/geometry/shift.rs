//! Moving the origin under everything that holds a place.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use super::{Area, Bounds, Point, Pose, Rect, Up, Vec2, Vec3, Vector, Wall};

/// One move of the origin, as [`Drivers::shift_origin`](crate::Drivers::shift_origin) gives it. What was shared before
/// it is shared after, so a racing line that the game shifts with it is again the one that its drivers race on.
#[derive(Debug)]
pub struct OriginShift {
    offset: Vector,
    step: Vec3,
    /// By address: each shared thing as it was, which keeps that address taken, and as it is.
    done: HashMap<usize, Box<dyn Any + Send + Sync>>,
}

/// Something that holds places in the world.
pub trait Shift {
    /// Moves those by the [`offset`](OriginShift::offset).
    fn shift(&mut self, by: &mut OriginShift);
}

impl OriginShift {
    /// A move of the origin to `origin`, in a world with this `up` axis: for a path or a mesh that is loaded after the
    /// fleet's origin has moved.
    pub fn new(origin: impl Into<Point>, up: Up) -> crate::Result<Self> {
        Ok(Self::by(-super::checked_point("origin", origin)?.coords, up))
    }

    pub(crate) fn by(offset: Vector, up: Up) -> Self {
        Self { offset, step: up.plan(offset), done: HashMap::new() }
    }

    /// What is added to every position, in metres: the opposite of the new origin.
    pub fn offset(&self) -> Vector {
        self.offset
    }

    pub(crate) fn rise(&self) -> f32 {
        self.step.z
    }

    pub(crate) fn on_map(&self, at: &mut Vec2) {
        *at += self.step.xy();
    }

    pub(crate) fn in_plan(&self, at: &mut Vec3) {
        *at += self.step;
    }

    /// Replaces something shared with what `moved` makes of it, once for all who hold it.
    pub(crate) fn share<T: ?Sized + Send + Sync + 'static>(
        &mut self,
        shared: &mut Arc<T>,
        moved: impl FnOnce(&T, &mut Self) -> Arc<T>,
    ) {
        let address = Arc::as_ptr(shared).addr();
        if let Some([_, new]) = self.done.get(&address).and_then(|pair| pair.downcast_ref::<[Arc<T>; 2]>()) {
            return *shared = new.clone();
        }
        let new = moved(shared, self);
        self.done.insert(address, Box::new([std::mem::replace(shared, new.clone()), new]));
    }
}

/// Implements [`Shift`] for a struct by its fields: those that have it too, and then in the plan frame any points of
/// the `map`, points of the `plan` and `heights`.
macro_rules! shifts {
    ($kind:ty: 0) => {
        impl $crate::geometry::Shift for $kind {
            fn shift(&mut self, by: &mut $crate::geometry::OriginShift) {
                $crate::geometry::Shift::shift(&mut self.0, by);
            }
        }
    };
    ($kind:ty: $($field:ident),* $(; map $($map:ident),+)? $(; plan $($plan:ident),+)? $(; heights $($height:ident),+)?) => {
        impl $crate::geometry::Shift for $kind {
            fn shift(&mut self, by: &mut $crate::geometry::OriginShift) {
                $($crate::geometry::Shift::shift(&mut self.$field, by);)*
                $($(by.on_map(&mut self.$map);)+)?
                $($(by.in_plan(&mut self.$plan);)+)?
                $($(self.$height += by.rise();)+)?
            }
        }
    };
}
pub(crate) use shifts;

shifts!(Pose: ; map at);
shifts!(Rect: centre);
shifts!(Area: ; map min, max);
shifts!(Wall: ; map a, b);

impl Shift for Point {
    fn shift(&mut self, by: &mut OriginShift) {
        *self += by.offset;
    }
}

impl Shift for Bounds {
    fn shift(&mut self, by: &mut OriginShift) {
        *self = Self::new(self.min() + by.offset, self.max() + by.offset);
    }
}

impl<T: Shift> Shift for Option<T> {
    fn shift(&mut self, by: &mut OriginShift) {
        self.iter_mut().for_each(|inner| inner.shift(by));
    }
}

impl<T: Shift> Shift for Vec<T> {
    fn shift(&mut self, by: &mut OriginShift) {
        self.iter_mut().for_each(|each| each.shift(by));
    }
}

impl<T: Shift> Shift for thin_vec::ThinVec<T> {
    fn shift(&mut self, by: &mut OriginShift) {
        self.iter_mut().for_each(|each| each.shift(by));
    }
}

impl<T: Shift + ?Sized> Shift for Box<T> {
    fn shift(&mut self, by: &mut OriginShift) {
        (**self).shift(by);
    }
}

impl<T: Shift + Clone + Send + Sync + 'static> Shift for Arc<T> {
    fn shift(&mut self, by: &mut OriginShift) {
        by.share(self, |old, by| {
            let mut new = old.clone();
            new.shift(by);
            Arc::new(new)
        });
    }
}

impl<T: Shift + Clone + Send + Sync + 'static> Shift for Arc<[T]> {
    fn shift(&mut self, by: &mut OriginShift) {
        by.share(self, |old, by| {
            let mut new = old.to_vec();
            new.shift(by);
            new.into()
        });
    }
}
