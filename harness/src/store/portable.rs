//! Text without this machine's folders, so that results may be shared.

use std::env;
use std::path::Path;

/// Cuts each absolute path of this machine down to its last part.
pub fn without_folders(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some(slash) = rest.find('/') {
        kept += &rest[..slash];
        rest = &rest[slash..];
        let starts_word = !kept.ends_with(|c: char| c.is_alphanumeric() || "._-/".contains(c));
        // Asking the file system finds the end of a folder whose name holds spaces or quotes.
        let ends = rest.match_indices('/').map(|(end, _)| end);
        let folder_end = ends.take_while(|&end| starts_word && Path::new(&rest[..=end]).is_dir());
        match folder_end.last().filter(|&end| !rest[..end].trim_matches('/').is_empty()) {
            Some(end) => rest = &rest[end + 1..],
            None => {
                kept.push('/');
                rest = &rest[1..];
            }
        }
    }
    kept + rest
}

/// This process's arguments as a shell line, without the machine's own folders.
pub(super) fn command_line() -> String {
    let args = env::args_os().skip(1).map(|arg| portable_argument(&arg.to_string_lossy()));
    let words: Vec<String> = std::iter::once("gatebench".to_owned()).chain(args).collect();
    shlex::try_join(words.iter().map(String::as_str)).expect("an argument cannot hold a NUL")
}

fn portable_argument(word: &str) -> String {
    if let Some(folder) = word.strip_prefix("-I") {
        return format!("-I{}", portable(folder.strip_prefix('=').unwrap_or(folder)));
    }
    match word.split_once('=') {
        Some((flag, value)) if flag.starts_with("--") => format!("{flag}={}", portable(value)),
        _ => portable(word),
    }
}

/// An absolute path becomes relative to the working folder or, if it lies outside, its last part.
fn portable(word: &str) -> String {
    let path = Path::new(word);
    if path.is_relative() {
        return word.to_owned();
    }
    let inside = env::current_dir().ok().and_then(|folder| path.strip_prefix(folder).ok());
    let inside = inside.map(Path::as_os_str).filter(|rest| !rest.is_empty());
    inside.or(path.file_name()).map_or(".".into(), |rest| rest.to_string_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_go_and_other_slashes_stay() {
        let folder = tempfile::Builder::new().prefix("my 'work' ").tempdir().unwrap();
        let text = format!("File \"{}/a.v\": u1/usr/x // 3 / 4", folder.path().display());
        assert_eq!(without_folders(&text), "File \"a.v\": u1/usr/x // 3 / 4");
    }
}
