#[cfg(feature = "navmesh")]
use crate::context::NavMeshId;
use crate::context::Target;
use crate::geometry::shifts;

const DEFAULT_TOLERANCE: f32 = 0.5;
const DEFAULT_HEADING_TOLERANCE_DEGREES: f32 = 5.0;

/// What a [`GoTo`](crate::GoTo) was told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Orders {
    pub target: Target,
    pub heading: Option<f32>,
    pub tolerance: f32,
    pub heading_tolerance: f32,
    pub or_nearest: bool,
    pub stops: bool,
    /// It pulls up as hard as it may when it has to plan from rest.
    pub hurries: bool,
    #[cfg(feature = "navmesh")]
    pub mesh: Option<NavMeshId>,
}

impl Orders {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            heading: None,
            tolerance: DEFAULT_TOLERANCE,
            heading_tolerance: DEFAULT_HEADING_TOLERANCE_DEGREES.to_radians(),
            or_nearest: false,
            stops: true,
            hurries: false,
            #[cfg(feature = "navmesh")]
            mesh: None,
        }
    }
}

shifts!(Orders: target);
