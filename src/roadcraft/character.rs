use crate::settings::settings;

settings! {
    /// How a driver behaves on the road. Its car's own limits still hold.
    pub struct Character {
        /// The share of the speed limit that it drives at.
        speed: f32 = 1.0, 0.05..=10.0;
        /// The time that it leaves to the car in front, in seconds.
        time_gap: f32 = 1.0, 0.4..=10.0;
        /// The room that it leaves in a queue, in metres.
        queue_gap: f32 = 2.0, 0.3..=50.0;
        /// How hard it likes to gain speed, in m/s².
        acceleration: f32 = 2.7, 0.1..=50.0;
        /// How hard it likes to brake, in m/s².
        braking: f32 = 3.3, 0.5..=50.0;
        /// How hard it likes to corner, in m/s².
        cornering: f32 = 3.4, 0.3..=50.0;
        /// The seconds that it waits for a gap before it goes anyway, ahead of cars that can stop at their ease.
        patience: f32 = 15.0, 0.0..=3600.0;
        /// The chance, at each junction, that it keeps the rules. When it does not, it drives on at amber and in the first
        /// seconds of red, rolls past a stop sign, takes its turn without giving way, and overtakes where that is barred.
        /// It still hits nobody.
        lawfulness: f32 = 1.0, 0.0..=1.0;
    }
}

impl Character {
    /// A little under the limit, and far back.
    pub fn careful() -> Self {
        let usual = Self::default();
        Self { speed: 0.85, time_gap: 1.8, acceleration: 1.7, braking: 2.5, cornering: 2.4, patience: 30.0, ..usual }
    }

    /// Over the limit, close, and not always lawful.
    pub fn hurried() -> Self {
        let (acceleration, braking, cornering) = (3.8, 4.4, 4.8);
        Self {
            speed: 1.25,
            time_gap: 0.65,
            queue_gap: 1.3,
            acceleration,
            braking,
            cornering,
            patience: 4.0,
            lawfulness: 0.6,
        }
    }

    /// One of the people in a town, the same for the same `seed`: most are near the default, and a few careful or hurried.
    pub fn varied(seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let leaning = rng.f32() - rng.f32();
        let (usual, extreme) = (Self::default(), if leaning < 0.0 { Self::careful() } else { Self::hurried() });
        let mix = |value: fn(&Self) -> f32| value(&usual) + (value(&extreme) - value(&usual)) * leaning * leaning;
        Self {
            speed: mix(Self::speed),
            time_gap: mix(Self::time_gap),
            queue_gap: mix(Self::queue_gap),
            acceleration: mix(Self::acceleration),
            braking: mix(Self::braking),
            cornering: mix(Self::cornering),
            patience: mix(Self::patience),
            lawfulness: 1.0,
        }
    }
}
