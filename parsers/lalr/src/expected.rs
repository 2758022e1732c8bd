//! Turns the terminals that the tables would have accepted into a user's words.

/// What may stand between two items.
pub(crate) const ITEM: &str = "a declaration, an instance or 'endmodule'";

/// `terminals` are spelled as in the grammar, where punctuation has quotes.
pub(crate) fn in_words(terminals: &[String]) -> String {
    let accepts = |wanted: &str| terminals.iter().any(|name| name.trim_matches('"') == wanted);
    if accepts("assign") {
        return ITEM.into();
    }
    // Nearly anything can start or prolong an expression, so a list of it all would not help.
    let (starts_expression, is_in_expression) = (accepts("String"), accepts("?"));
    let mut words = Vec::new();
    if starts_expression {
        words.push("an expression".into());
    } else {
        let classes = [("Direction", "a direction"), ("Name", "a name"), ("Number", "a number")];
        words.extend(classes.iter().filter(|class| accepts(class.0)).map(|class| class.1.into()));
        if accepts("Strength") {
            words.push("a strength".into());
        }
    }
    let mut marks = vec!["parameter", "=", ",", ":", ";", ")", "]", "}", "*)"];
    if !starts_expression && !is_in_expression && !accepts("Name") {
        marks.insert(0, "(");
        if !accepts("[") {
            marks.insert(0, ".");
        }
    }
    words.extend(marks.iter().filter(|mark| accepts(mark)).map(|mark| format!("'{mark}'")));
    match words.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
        None => ITEM.into(),
    }
}
