//! Outlines, cut into triangles and into convex pieces.

use std::collections::HashMap;

use crate::error::Checked;

pub(crate) const MAX_CORNERS: usize = 10_000;
/// Twice the area, in m², below which a triangle is a line.
const SLIVER: f64 = 1.0e-9;
/// The share by which the triangles' area may differ from the outline's.
const AREA_TOLERANCE: f64 = 1.0e-3;

type Corner = [f32; 2];

/// Twice the signed area: positive when anticlockwise.
fn turn(corners: [Corner; 3]) -> f64 {
    let [a, b, c] = corners.map(|corner| corner.map(f64::from));
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

fn double_area(outline: &[Corner]) -> f64 {
    outline.windows(2).map(|edge| turn([outline[0], edge[0], edge[1]])).sum()
}

/// Triangles that cover the outline and wind as it does.
pub(crate) fn triangles(outline: &[Corner]) -> Vec<[usize; 3]> {
    let flat: Vec<f64> = outline.as_flattened().iter().copied().map(f64::from).collect();
    let (indices, winding) = (earcutr::earcut(&flat, &[], 2).unwrap_or_default(), double_area(outline));
    let wound = |&[a, b, c]: &[usize; 3]| {
        let area = turn([a, b, c].map(|index| outline[index]));
        (area.abs() > SLIVER).then_some(if area * winding < 0.0 { [a, c, b] } else { [a, b, c] })
    };
    indices.as_chunks().0.iter().filter_map(wound).collect()
}

/// Convex polygons that fill the outline, which may wind either way and repeat its points.
pub(crate) fn convex_pieces(outline: &[Corner]) -> Checked<Vec<Vec<Corner>>> {
    if outline.len() > MAX_CORNERS {
        return Err(format!("has more than {MAX_CORNERS} points"));
    }
    let mut outline = outline.to_vec();
    outline.dedup();
    if double_area(&outline) < 0.0 {
        outline.reverse();
    }
    let (cut, area) = (triangles(&outline), double_area(&outline));
    let covered: f64 = cut.iter().map(|triangle| turn(triangle.map(|index| outline[index])).abs()).sum();
    if (covered - area).abs() > AREA_TOLERANCE * area + SLIVER {
        return Err("crosses itself".into());
    }
    if cut.is_empty() {
        return Err("encloses no area".into());
    }
    Ok(merged(&outline, &cut))
}

/// Removes each diagonal that leaves both of its ends convex (Hertel and Mehlhorn).
fn merged(outline: &[Corner], triangles: &[[usize; 3]]) -> Vec<Vec<Corner>> {
    let edges: Vec<_> = triangles.iter().flat_map(|&[a, b, c]| [(a, b, c), (b, c, a), (c, a, b)]).collect();
    // For each directed edge, the corners before and after it in its piece.
    let mut around: HashMap<_, _> = edges.iter().map(|&(from, to, other)| ((from, to), (other, other))).collect();
    let is_convex = |corners: [usize; 3]| turn(corners.map(|index| outline[index])) >= 0.0;
    for &(a, b, _) in &edges {
        let (Some(&(before_a, after_b)), Some(&(before_b, after_a))) = (around.get(&(a, b)), around.get(&(b, a)))
        else {
            continue;
        };
        let joints = [[before_a, a, after_a], [before_b, b, after_b]];
        if joints.into_iter().all(is_convex) {
            around.remove(&(a, b));
            around.remove(&(b, a));
            for [before, corner, after] in joints {
                around.entry((before, corner)).and_modify(|ends| ends.1 = after);
                around.entry((corner, after)).and_modify(|ends| ends.0 = before);
            }
        }
    }
    let piece = |&(mut from, mut to, _): &(usize, usize, usize)| {
        let mut corners = Vec::new();
        while let Some((_, next)) = around.remove(&(from, to)) {
            corners.push(outline[from]);
            (from, to) = (to, next);
        }
        (corners.len() >= 3).then_some(corners)
    };
    edges.iter().filter_map(piece).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stars_of_either_winding_are_filled_exactly_by_convex_pieces() {
        for corners in 4..60_usize {
            let mut star: Vec<Corner> = (0..=corners)
                .map(|index| {
                    let angle = std::f32::consts::TAU * (index % corners) as f32 / corners as f32;
                    let radius = 2.0 + ((index % corners).pow(2) * 7 % 11) as f32;
                    [radius * angle.cos(), radius * angle.sin()]
                })
                .collect();
            let area = double_area(&star);
            if corners % 2 == 0 {
                star.reverse();
            }
            let pieces = convex_pieces(&star).unwrap();
            assert!((pieces.iter().map(|piece| double_area(piece)).sum::<f64>() - area).abs() < 1e-6);
            for piece in pieces {
                assert!((0..piece.len()).all(|at| turn([0, 1, 2].map(|on| piece[(at + on) % piece.len()])) >= 0.0));
            }
        }
    }

    #[test]
    fn a_convex_outline_stays_whole_and_a_senseless_one_is_refused() {
        assert_eq!(convex_pieces(&[[0.0, 0.0], [4.0, 0.0], [4.0, 0.0], [4.0, 2.0], [0.0, 2.0]]).unwrap().len(), 1);
        assert!(convex_pieces(&[[0.0, 0.0], [4.0, 2.0], [4.0, 0.0], [0.0, 3.0]]).unwrap_err().contains("crosses"));
        assert!(convex_pieces(&[[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]]).is_err() && convex_pieces(&[]).is_err());
    }
}
