//! A gesture as the points that one finger passes.

use std::time::Duration;

use mobiloop_android_agent::PathPoint;
use mobiloop_screen::Point;

use crate::Gesture;

const FRAME_MILLIS: u64 = 16;
const MOST_MOVES: u64 = 2_000;
/// Longer than the default long-press time of any Android version.
const PICK_UP_MILLIS: u64 = 700;
/// At rest before a drop, so that it is no fling.
const PUT_DOWN_MILLIS: u64 = 100;

pub(super) fn of(gesture: Gesture) -> Vec<PathPoint> {
    let at = |point: Point, millis| (point.x, point.y, millis);
    match gesture {
        Gesture::Tap(point) => vec![at(point, 0), at(point, FRAME_MILLIS)],
        Gesture::LongPress { at: point, hold } => vec![at(point, 0), at(point, millis(hold))],
        Gesture::Swipe { from, to, duration } => {
            let mut path = line(from, to, 0, duration);
            path.push(at(to, millis(duration)));
            path
        }
        Gesture::Drag { from, to, duration } => {
            let mut path = vec![at(from, 0)];
            path.extend(line(from, to, PICK_UP_MILLIS, duration));
            path.push(at(to, PICK_UP_MILLIS + millis(duration) + PUT_DOWN_MILLIS));
            path
        }
    }
}

/// A point for each frame, both ends included.
fn line(from: Point, to: Point, start: u64, duration: Duration) -> Vec<PathPoint> {
    // A scroller spends the first move on deciding that this is no tap.
    let moves = (millis(duration) / FRAME_MILLIS).clamp(2, MOST_MOVES);
    let point = |step: u64| {
        let between = |from: i32, to: i32| {
            let way = (i64::from(to) - i64::from(from)) * step as i64 / moves as i64;
            (i64::from(from) + way) as i32
        };
        (between(from.x, to.x), between(from.y, to.y), start + millis(duration) * step / moves)
    };
    (0..=moves).map(point).collect()
}

fn millis(time: Duration) -> u64 {
    time.as_millis() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stroke_joins_its_ends_in_order_and_in_bounded_steps() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..200 {
            let mut point = || Point { x: random.i32(..), y: random.i32(0..3000) };
            let (from, to) = (point(), point());
            let duration = Duration::from_millis(random.u64(..100_000) >> random.u32(..17));
            for gesture in
                [Gesture::Swipe { from, to, duration }, Gesture::Drag { from, to, duration }]
            {
                let path = of(gesture);
                let [first, .., moved, lifted] = path[..] else { panic!("{path:?}") };
                assert_eq!(first, (from.x, from.y, 0));
                assert_eq!([(moved.0, moved.1), (lifted.0, lifted.1)], [(to.x, to.y); 2]);
                assert!(path.is_sorted_by_key(|point| point.2) && path.len() < 2_010);
                assert!(lifted.2 >= millis(duration));
            }
        }
    }
}
