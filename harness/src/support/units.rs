//! Numbers as people read them: three significant digits, and a unit.

pub fn seconds(value: f64) -> String {
    match value {
        ..0.000_999_5 => format!("{} µs", number(value * 1e6)),
        ..0.9995 => format!("{} ms", number(value * 1e3)),
        _ => format!("{} s", number(value)),
    }
}

/// In powers of 1,000, as MB/s is.
pub fn bytes(value: f64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    match units.iter().find(|(size, _)| value >= size * 0.9995) {
        Some((size, unit)) => format!("{} {unit}", number(value / size)),
        None => format!("{value:.0} B"),
    }
}

pub fn times(ratio: f64) -> String {
    format!("{}×", number(ratio))
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// A ratio as a signed change: 1.1 is `+10.0%`.
pub fn change(ratio: f64, decimals: usize) -> String {
    let scale = 10_f64.powi(decimals as i32);
    // Adding zero turns a rounded -0.0 into 0.0.
    format!("{:+.decimals$}%", ((ratio - 1.0) * 100.0 * scale).round() / scale + 0.0)
}

/// Three significant digits, or all of the whole part.
pub fn number(value: f64) -> String {
    if value >= 99.95 {
        return count(value.round() as u64);
    }
    let decimals = if value > 0.0 { 2.0 - (value * 1.0005).log10().floor() } else { 0.0 };
    format!("{value:.*}", decimals as usize)
}

/// A count that a median has made a real number.
pub fn whole(value: f64) -> String {
    count(value.round() as u64)
}

pub fn count(value: u64) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// `1 wire`, `2 wires`.
pub fn several(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_up_moves_to_the_next_unit() {
        let shown = [0.0, 0.00051, 0.0051, 0.99996, 9.9999, 1546.2].map(seconds);
        assert_eq!(shown, ["0 µs", "510 µs", "5.10 ms", "1.00 s", "10.0 s", "1,546 s"]);
        assert_eq!([12.0, 999_999.0, 340e6].map(bytes), ["12 B", "1.00 MB", "340 MB"]);
        assert_eq!([0.99999, 0.9, 1.1].map(|it| change(it, 1)), ["+0.0%", "-10.0%", "+10.0%"]);
    }
}
