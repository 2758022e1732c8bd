//! "Did you mean …?"

/// The known name that `typed` is most likely a slip for.
fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let scored = known.into_iter().map(|name| (strsim::jaro_winkler(&typed, name), name));
    scored.filter(|&(score, _)| score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}

/// Says that there is no `kind` named `typed`, which one was meant, and which there are.
pub fn unknown(kind: &str, typed: &str, known: &[&str]) -> String {
    let guess = closest(typed, known.iter().copied());
    let guess = guess.map_or(String::new(), |name| format!(" Did you mean `{name}`?"));
    format!("there is no {kind} `{typed}`.{guess} The choices are: {}", known.join(", "))
}
