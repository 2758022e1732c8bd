//! The files that an entry names.

use std::path::{Path, PathBuf};

/// The files that the patterns match, each once. A file's exact name wins over its reading as a glob.
pub(super) fn find(folder: &Path, patterns: &[String]) -> Result<Vec<PathBuf>, String> {
    let escaped_folder = PathBuf::from(glob::Pattern::escape(&folder.to_string_lossy()));
    let mut files = Vec::new();
    for pattern in patterns {
        let exact = folder.join(pattern);
        let mut matches = if exact.is_file() {
            vec![exact.clone()]
        } else {
            glob::glob(&escaped_folder.join(pattern).to_string_lossy())
                .map_err(|error| format!("`{pattern}` is not a valid glob: {}", error.msg))?
                .collect::<Result<_, _>>()
                .map_err(|error| error.to_string())?
        };
        matches.retain(|path| !path.is_dir());
        if matches.is_empty() {
            return Err(format!("no file matches {}", exact.display()));
        }
        files.append(&mut matches);
    }
    let mut seen = std::collections::HashSet::new();
    files.retain(|path| seen.insert(path.clone()));
    Ok(files)
}
