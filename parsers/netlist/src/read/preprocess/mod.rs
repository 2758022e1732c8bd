//! The preprocessor: streams the sources into chunks, acting on directives on the way.
//!
//! It does not tokenise. It searches for the few bytes that concern it and copies the rest in bulk,
//! so a directive costs its own length and no more. What it removes it replaces with blanks, which
//! keeps lines and columns as they are.

mod chunk_size;
mod conditionals;
mod directive;
mod input;
mod macros;
pub(super) mod search;
mod versions;

use super::chunk::{Anchor, Chunk, Ending, LIST_HEAD};
use super::source::{RandomAccess, Role};
use super::{Options, Source, explain};
use crate::backend::draft::KeptText;
use crate::backend::lexical::block_comment_end;
use crate::diagnostic::{Location, quoted};
use crate::{Diagnostic, TextKind, limits};
use bstr::ByteSlice;
use chunk_size::ChunkSize;
use conditionals::Conditionals;
use directive::Directive;
use input::Input;
use macros::Macros;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use versions::Versions;
use xxhash_rust::xxh3::Xxh3Default;

/// Removed text up to this length is blanked; anything longer costs an anchor instead.
const BLANKED_BYTES: usize = 512;
/// Bytes that must be in view after a directive for its end to be certain.
const DIRECTIVE_MARGIN: usize = 64;

pub(super) struct Preprocessor<'a> {
    pub sources: Vec<Source>,
    /// How many of them are read to their end.
    finished: usize,
    include_dirs: &'a [PathBuf],
    size: ChunkSize,
    /// Why the next source could not be opened, if that was tried ahead of its chunk.
    failure: Option<Diagnostic>,
    spare_buffer: Vec<u8>,
    /// The length of the text since the last directive, in a branch that is not taken.
    skipped_bytes: usize,
    /// The current file, below the includes and macro expansions that are under way.
    inputs: Vec<Input>,
    macros: Macros,
    conditionals: Conditionals,
    /// The bytes that the outermost macro has expanded to so far.
    expanded_bytes: usize,
    /// What all macros have expanded to, and the length of the files that are closed.
    all_expanded_bytes: u64,
    closed_bytes: u64,
    versions: Versions,
    /// Of the directives and the branches not taken, which the hashes of segments leave out.
    removed: Xxh3Default,
    /// The files that the outermost `include` has led to so far.
    included_files: usize,
    /// Every file that an `include` has opened.
    pub includes: BTreeSet<PathBuf>,
    has_directives: bool,
    /// Whether a branch was not taken and, if it is wanted, the text of those with its offset.
    pub has_untaken: bool,
    pub untaken: Option<Vec<(usize, Vec<u8>)>>,
    /// If those are wanted, the text of the branches that were taken.
    pub taken: Vec<u8>,
}

impl<'a> Preprocessor<'a> {
    pub fn new(sources: &[Source], options: &'a Options, chunk_bytes: usize) -> Self {
        Self {
            sources: sources.to_vec(),
            finished: 0,
            include_dirs: &options.include_dirs,
            size: ChunkSize::up_to(chunk_bytes),
            failure: None,
            spare_buffer: Vec::new(),
            skipped_bytes: 0,
            inputs: Vec::new(),
            macros: Macros::new(&options.defines),
            conditionals: Conditionals::default(),
            expanded_bytes: 0,
            all_expanded_bytes: 0,
            closed_bytes: 0,
            versions: Versions::default(),
            removed: Xxh3Default::new(),
            included_files: 0,
            includes: BTreeSet::new(),
            has_directives: false,
            has_untaken: false,
            untaken: None,
            taken: Vec::new(),
        }
    }

    pub fn is_done(&self) -> bool {
        self.finished == self.sources.len()
    }

    pub fn removed_hash(&self) -> u64 {
        self.removed.digest()
    }

    /// Fails if a file that is still open has changed. The others were checked as they were closed.
    pub fn check_unchanged(&self) -> Result<(), Diagnostic> {
        self.inputs.iter().try_for_each(Input::check_unchanged)
    }

    /// Whether there is enough for a second thread.
    pub fn has_much_text(&self) -> bool {
        self.sources.len() > 1 || self.size.is_text_long()
    }

    /// How long the next chunk should be. That depends on its source, which this opens.
    pub fn next_chunk_bytes(&mut self) -> usize {
        self.failure = self.open_source().err();
        self.size.bytes()
    }

    /// If the next chunk starts in a plain file that has `enough` bytes left, and whose text would be
    /// passed on as it is: that file, its length, and the place.
    pub fn plain_file(&mut self, enough: u64) -> Option<(RandomAccess, u64, Anchor)> {
        let input = self.inputs.last_mut().filter(|input| !input.is_complete())?;
        let file = input.file.clone()?;
        let length = file.len().filter(|&length| length >= input.offset() + enough)?;
        let is_plain = self.conditionals.is_active() && !self.versions.frees_words();
        is_plain.then(|| (file, length, self.anchor_at(0)))
    }

    /// Replaces `chunk` with the next one.
    pub fn fill(&mut self, chunk: &mut Chunk) {
        chunk.reset();
        let bytes = self.next_chunk_bytes();
        self.fill_up_to(bytes, chunk);
    }

    /// [`Self::fill`] from a later place in the [`Self::plain_file`], with a chunk of `bytes`.
    pub fn fill_from(
        &mut self,
        start: Anchor,
        is_in_list: bool,
        bytes: Option<usize>,
        chunk: &mut Chunk,
    ) {
        chunk.reset();
        if is_in_list {
            chunk.starts_in_list = true;
            chunk.padded.extend_from_slice(LIST_HEAD);
            chunk.begin_at(start.clone());
        }
        self.input().jump_to(start);
        self.fill_up_to(bytes.unwrap_or(self.size.bytes()), chunk);
    }

    #[inline(never)]
    fn fill_up_to(&mut self, bytes: usize, chunk: &mut Chunk) {
        // Each step of growing would touch fresh pages.
        chunk.padded.reserve(bytes + bytes / 8);
        chunk.ending = self.try_fill(bytes, chunk).unwrap_or_else(|failure| {
            if chunk.anchors.is_empty() {
                let location = Location::start_of(self.sources[self.finished].name.clone());
                chunk.anchors.push(Anchor { offset: 0, location, pinned: false, position: 0 });
            }
            self.finished = self.sources.len();
            Ending::Failure(failure)
        });
        chunk.pad();
        self.versions.apply(chunk);
    }

    /// Opens the next source, unless one is open.
    fn open_source(&mut self) -> Result<(), Diagnostic> {
        self.failure.take().map_or(Ok(()), Err)?;
        if self.inputs.is_empty() {
            self.has_directives = false;
            let buffer = std::mem::take(&mut self.spare_buffer);
            self.inputs.push(Input::open(&self.sources[self.finished], &mut self.size, buffer)?);
        }
        Ok(())
    }

    fn try_fill(&mut self, bytes: usize, chunk: &mut Chunk) -> Result<Ending, Diagnostic> {
        self.open_source()?;
        self.anchor(chunk);
        loop {
            if self.pass_plain_text(bytes, chunk) {
                return Ok(Ending::More);
            }
            if chunk.padded.len() > limits::STATEMENT_BYTES {
                let start = chunk.anchors[0].location.clone();
                return Err(Diagnostic::error(start, explain::statement_too_long()));
            }
            let (is_complete, rest) = (self.input().is_complete(), self.input().rest());
            match rest {
                [b'`', ..] => self.directive(chunk)?,
                [b'/', b'*', ..] => match block_comment_end(rest, 0) {
                    Some(length) => self.pass(length, chunk),
                    None if is_complete => {
                        return Err(self.input().error("this block comment is never closed"));
                    }
                    None => self.input().refill()?,
                },
                _ if !is_complete => self.input().refill()?,
                _ => {
                    if let Some(ending) = self.close_input(chunk)? {
                        return Ok(ending);
                    }
                }
            }
        }
    }

    /// Passes the text up to the next directive or block comment. Stops early, and says so, at the
    /// first `;` once the chunk has `bytes`.
    fn pass_plain_text(&mut self, bytes: usize, chunk: &mut Chunk) -> bool {
        let (is_active, wanted) =
            (self.conditionals.is_active(), bytes.saturating_sub(chunk.padded.len()));
        let plain = self.input().plain_text();
        let cut = if is_active && plain.len() > wanted {
            search::statement_end(plain, wanted)
        } else {
            None
        };
        let length = cut.unwrap_or(plain.len());
        self.pass(length, chunk);
        cut.is_some()
    }

    fn pass(&mut self, length: usize, chunk: &mut Chunk) {
        if self.conditionals.is_active() {
            if let Some(input) = self.untaken.as_ref().and(self.inputs.last())
                && self.conditionals.is_open()
            {
                self.taken.extend(&input.rest()[..length]);
            }
            chunk.padded.extend_from_slice(self.input().take(length));
        } else {
            self.taken.extend(self.untaken.as_ref().map(|_| b'\n'));
            self.has_untaken = true;
            if let Some((untaken, input)) = self.untaken.as_mut().zip(self.inputs.last()) {
                // A directive has parted this text from what came before.
                let gap = if self.skipped_bytes == 0 { &b"\n"[..] } else { &[] };
                untaken.push((chunk.padded.len(), [gap, &input.rest()[..length]].concat()));
            }
            // What comes of a branch that is not taken must not depend on the pieces that it is read in.
            let blanked = length.min(BLANKED_BYTES.saturating_sub(self.skipped_bytes));
            self.skipped_bytes += length;
            self.remove(blanked, chunk);
            if blanked < length {
                self.removed.update(
                    self.inputs.last_mut().expect("an input is open").take(length - blanked),
                );
                self.anchor(chunk);
            }
        }
    }

    fn remove(&mut self, length: usize, chunk: &mut Chunk) {
        let removed = self.inputs.last_mut().expect("an input is open").take(length);
        self.removed.update(removed);
        if length <= BLANKED_BYTES {
            let start = chunk.padded.len();
            chunk.padded.resize(start + length, b' ');
            for (blank, &byte) in chunk.padded[start..].iter_mut().zip(removed) {
                *blank = if byte == b'\n' { byte } else { b' ' };
            }
        } else {
            chunk.padded.extend_from_slice(b" ");
            self.anchor(chunk);
        }
    }

    fn directive(&mut self, chunk: &mut Chunk) -> Result<(), Diagnostic> {
        self.has_directives = true;
        let is_active = self.conditionals.is_active();
        let depth = self.inputs.len();
        let input = self.inputs.last_mut().expect("an input is open");
        let (directive, length) = directive::parse(input.rest(), &self.macros, is_active);
        if !input.is_complete() && length + DIRECTIVE_MARGIN > input.rest().len() {
            return input.refill();
        }
        self.skipped_bytes = 0;
        match directive {
            Directive::Ignored => {}
            Directive::Broken(cause) => return Err(input.error(cause)),
            Directive::If(holds) => self.conditionals.open(holds, input.line_and_column(), depth),
            Directive::Branch(branch) => {
                self.conditionals.branch(branch, depth).map_err(|cause| input.error(cause))?;
            }
            Directive::Define(name, definition) => self.macros.define(name, definition),
            Directive::Undefine(name) => self.macros.undefine(name.as_deref()),
            Directive::Keep(kind, text) => self.keep(kind, text, chunk),
            Directive::Include(name) => {
                let included = self.open_include(&name)?;
                self.remove(length, chunk);
                self.push_input(included, chunk);
                return Ok(());
            }
            Directive::Expand(name, text) => {
                let expansion = self.open_expansion(&name, text)?;
                self.removed.update(self.inputs.last_mut().expect("an input is open").take(length));
                self.push_input(expansion, chunk);
                return Ok(());
            }
        }
        self.remove(length, chunk);
        Ok(())
    }

    fn keep(&self, kind: TextKind, text: Vec<u8>, chunk: &mut Chunk) {
        chunk.kept.push(KeptText { offset: chunk.padded.len(), kind, text: text.into() });
    }

    fn open_include(&mut self, name: &[u8]) -> Result<Input, Diagnostic> {
        let depth = self.inputs.iter().filter(|input| !input.is_expansion()).count();
        self.included_files = if depth == 1 { 0 } else { self.included_files + 1 };
        if depth > limits::INCLUDE_DEPTH || self.included_files > limits::NESTED_INCLUDES {
            let (deep, many) = (limits::INCLUDE_DEPTH, limits::NESTED_INCLUDES);
            let message = format!("includes nest past the limit of {deep} deep or {many} files");
            return Err(self.input().error(message).with_hint("does a file include itself?"));
        }
        let including = self.input().location().file;
        let folders = including.parent().into_iter().chain([Path::new("")]);
        let folders = folders.chain(self.include_dirs.iter().map(PathBuf::as_path));
        let file =
            |folder: &Path| self.sources[self.finished].beside(folder.join(name.to_path_lossy()));
        match folders.map(file).find(|file| file.path().is_file()) {
            Some(file) => {
                self.includes.insert(file.path());
                Input::open(&file, &mut self.size, Vec::new())
            }
            None => Err(self
                .input()
                .error(format!("cannot find the included file {}", quoted(name)))
                .with_hint("name its folder with -I DIR")),
        }
    }

    fn open_expansion(&mut self, name: &[u8], text: Vec<u8>) -> Result<Input, Diagnostic> {
        let depth = self.inputs.iter().filter(|input| input.is_expansion()).count();
        self.expanded_bytes = text.len() + if depth == 0 { 0 } else { self.expanded_bytes };
        let location = self.input().location();
        if depth >= limits::MACRO_DEPTH {
            let message = format!(
                "macro {} nests past the limit of {} deep",
                quoted(name),
                limits::MACRO_DEPTH
            );
            return Err(Diagnostic::error(location, message).with_hint("is the macro recursive?"));
        }
        if self.expanded_bytes > limits::MACRO_BYTES {
            let message =
                format!("this macro expands past the limit of {} bytes", limits::MACRO_BYTES);
            return Err(Diagnostic::error(location, message));
        }
        self.all_expanded_bytes += text.len() as u64;
        self.size.add_text(Some(text.len() as u64));
        let open_files = self.inputs.iter().filter(|input| !input.is_expansion());
        let read_bytes = self.closed_bytes + open_files.map(Input::offset).sum::<u64>();
        let (bytes, ratio) = (limits::EXPANSION_BYTES, limits::EXPANSION_RATIO);
        if self.all_expanded_bytes > bytes + ratio * read_bytes {
            let message = format!(
                "the macros up to here expand past the limit of {bytes} bytes plus {ratio} times the text read"
            );
            return Err(Diagnostic::error(location, message));
        }
        Ok(Input::expansion(text, location, self.input().position_in_file()))
    }

    fn push_input(&mut self, input: Input, chunk: &mut Chunk) {
        self.inputs.push(input);
        self.anchor(chunk);
    }

    /// Ends the innermost input, and gives the chunk's ending if that was the file itself.
    fn close_input(&mut self, chunk: &mut Chunk) -> Result<Option<Ending>, Diagnostic> {
        self.input().check_unchanged()?;
        if let Some((line, column)) = self.conditionals.left_open(self.inputs.len()) {
            let opened = Location { line, column, ..self.input().location() };
            return Err(Diagnostic::error(opened, "this `ifdef or `ifndef has no `endif"));
        }
        let closed = self.inputs.pop().expect("an input is open");
        if !closed.is_expansion() {
            self.closed_bytes += closed.offset();
        }
        if self.inputs.is_empty() {
            let name = self.sources[self.finished].name.clone();
            let is_library = self.sources[self.finished].role != Role::Design;
            self.finished += 1;
            self.spare_buffer = closed.into_buffer();
            return Ok(Some(Ending::File {
                name,
                has_directives: self.has_directives,
                is_library,
                is_last: self.is_done(),
            }));
        }
        if !closed.is_expansion() {
            // Ends a comment or an escaped name on the file's last line.
            chunk.padded.extend_from_slice(b"\n");
        }
        self.anchor(chunk);
        Ok(None)
    }

    fn anchor(&mut self, chunk: &mut Chunk) {
        let anchor = self.anchor_at(chunk.padded.len());
        chunk.anchors.pop_if(|last| last.offset == anchor.offset);
        chunk.anchors.push(anchor);
    }

    fn anchor_at(&mut self, offset: usize) -> Anchor {
        let input = self.input();
        let (location, position) = (input.location(), input.position_in_file());
        Anchor { offset, location, pinned: input.is_expansion(), position }
    }

    fn input(&mut self) -> &mut Input {
        self.inputs.last_mut().expect("an input is open")
    }
}
