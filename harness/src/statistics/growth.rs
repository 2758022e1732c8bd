//! How a cost grows with size. Points are `(size, cost)`, in rising order of size.

/// Fixed costs flatten a curve at its small end, so only the largest sizes are fitted.
const FITTED_POINTS: usize = 3;

/// The `k` of `cost ∝ size^k`, by least squares on logarithms. It needs two different sizes.
pub fn exponent(points: &[(f64, f64)]) -> Option<f64> {
    let positive = points.iter().rev().filter(|&&(size, cost)| size > 0.0 && cost > 0.0);
    let logs: Vec<_> = positive.take(FITTED_POINTS).map(|(x, y)| (x.ln(), y.ln())).collect();
    let mean = logs.iter().map(|(x, _)| x).sum::<f64>() / logs.len() as f64;
    let variance: f64 = logs.iter().map(|(x, _)| (x - mean).powi(2)).sum();
    let covariance: f64 = logs.iter().map(|(x, y)| (x - mean) * y).sum();
    (variance > 1e-6).then(|| covariance / variance)
}

/// The cost at a larger `size`, continued from the last point.
///
/// No reader's cost grows more slowly than its input for ever: an exponent under 1 is a fixed cost
/// plus a linear one, and is continued as the straight line through the last two points.
pub fn project(points: &[(f64, f64)], size: f64) -> Option<f64> {
    let exponent = exponent(points)?;
    let &(last_size, last_cost) = points.last()?;
    if exponent >= 1.0 {
        return Some(last_cost * (size / last_size).powf(exponent));
    }
    let (earlier_size, earlier_cost) = points.iter().rfind(|point| point.0 < last_size)?;
    let slope = (last_cost - earlier_cost) / (last_size - earlier_size);
    Some(last_cost + slope.clamp(0.0, last_cost / last_size) * (size - last_size))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn curve(cost: impl Fn(f64) -> f64) -> [(f64, f64); 5] {
        [1.0, 2.0, 4.0, 8.0, 16.0].map(|size| (size, cost(size)))
    }

    #[test]
    fn a_quadratic_cost_is_found_and_continued() {
        let points = curve(|size| 3.0 * size * size);
        assert!((exponent(&points).unwrap() - 2.0).abs() < 1e-9);
        assert!((project(&points, 100.0).unwrap() - 30_000.0).abs() < 1e-6);
    }

    #[test]
    fn a_fixed_cost_does_not_flatter_the_projection() {
        let points = curve(|size| 50.0 + 2.0 * size);
        assert!(exponent(&points).unwrap() < 0.5);
        assert_eq!(project(&points, 1000.0), Some(2050.0));
    }

    #[test]
    fn one_size_says_nothing_of_growth() {
        for points in [&[][..], &[(1.0, 1.0)], &[(1.0, 1.0), (1.0, 2.0)], &[(1.0, 0.0), (2.0, 0.0)]]
        {
            assert_eq!(project(points, 10.0), None);
        }
    }
}
