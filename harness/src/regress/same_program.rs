//! Noticing a command that runs one program for both commits.

use std::path::Path;

use crate::tools::Entry;

/// The program or script that `command` seems to run in place of anything in `checkout`.
///
/// It cannot be known for sure: a script that lies elsewhere may use its working folder.
pub fn outside<'a>(entry: &Entry, command: &'a [String], checkout: &Path) -> Option<&'a str> {
    let is_in_checkout = |word: &str| {
        let word = word.rsplit('=').next().unwrap_or(word).trim_matches(['"', '\'']);
        let file = checkout.join(word);
        let exists = file.exists() || file.with_extension("py").exists();
        !word.is_empty() && !word.starts_with('/') && exists
    };
    let (program, arguments) = command.split_first()?;
    // A program without a slash is looked up on `PATH`, whatever the checkout holds.
    let words =
        arguments.iter().chain(entry.env.values()).chain(program.contains('/').then_some(program));
    if entry.isolate {
        return Some(program);
    } else if words.flat_map(|word| word.split_whitespace()).any(is_in_checkout) {
        return None;
    }
    let is_plain = |word: &&String| !word.starts_with('-') && !word.contains('{');
    match arguments.iter().find(is_plain) {
        _ if program.starts_with('/') => Some(program),
        Some(script) => Path::new(script).is_absolute().then_some(script),
        None => Some(program),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_must_name_something_in_the_checkout() {
        let checkout = tempfile::tempdir().unwrap();
        for file in ["parser", "parse.py"] {
            std::fs::write(checkout.path().join(file), "").unwrap();
        }
        for (command, expected) in [
            ("'./parser', '{input}'", None),
            ("'/usr/bin/python3', 'parse.py', '{input}'", None),
            ("'/usr/bin/python3', '-m', 'parse', '{input}'", None),
            ("'/bin/sh', '-c', 'exec ./parser $0', '{input}'", None),
            ("'make', 'run', 'FILE={input}'", None),
            ("'/home/me/parser', '--mode', 'fast', '{input}'", Some("/home/me/parser")),
            ("'python3', '/home/me/parse.py', '{input}'", Some("/home/me/parse.py")),
            ("'parser', '-q', '{input}'", Some("parser")),
        ] {
            let entry: Entry =
                toml::from_str(&format!("name = 'a'\ncommand = [{command}]")).unwrap();
            assert_eq!(outside(&entry, &entry.command, checkout.path()), expected, "{command}");
        }
    }
}
