//! Library folders: finds the file of each cell that a design uses and does not define.

use super::{Options, Source};
use crate::Diagnostic;
use crate::diagnostic::Location;
use hashbrown::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

const USUAL_EXTENSIONS: [&str; 3] = [".v", ".sv", ""];

pub(super) struct LibraryFolders {
    /// For each name, the file that would be read for it. It is taken out when it is.
    files: HashMap<Vec<u8>, PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

impl LibraryFolders {
    /// Lists the folders, so that no cell's name is ever taken for a path.
    pub fn new(options: &Options) -> Self {
        let mut extensions: Vec<&str> = options.library_extensions.iter().map(|e| &e[..]).collect();
        if extensions.is_empty() {
            extensions.extend(USUAL_EXTENSIONS);
        }
        let (mut files, mut warnings) = (HashMap::new(), Vec::new());
        for folder in &options.library_dirs {
            let listed = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
            let entries = listed.unwrap_or_else(|cause| {
                let message = format!("cannot read the library folder: {cause}");
                let place = Location::start_of(folder.as_path().into());
                warnings.push(Diagnostic::error(place, message).into_warning());
                Vec::new()
            });
            for extension in &extensions {
                for entry in &entries {
                    let (name, path) = (entry.file_name(), entry.path());
                    if let Some(cell) = name.as_encoded_bytes().strip_suffix(extension.as_bytes())
                        && path.is_file()
                    {
                        files.entry(cell.to_vec()).or_insert(path);
                    }
                }
            }
        }
        Self { files, warnings }
    }

    /// The files for the `cells` that are none of the `modules`, by name. Each is given only once.
    pub fn sources_for<'a>(
        &mut self,
        cells: impl Iterator<Item = &'a [u8]>,
        modules: impl Iterator<Item = &'a [u8]>,
    ) -> Vec<Source> {
        if self.files.is_empty() {
            return Vec::new();
        }
        let defined: HashSet<&[u8]> = modules.collect();
        let is_wanted = |cell: &&[u8]| self.files.contains_key(*cell) && !defined.contains(cell);
        let wanted: BTreeSet<&[u8]> = cells.filter(is_wanted).collect();
        wanted.into_iter().filter_map(|cell| self.files.remove(cell)).map(Source::found).collect()
    }
}
