//! Dissolves the hierarchy into the top.

use super::editor::CircuitEditor;
use super::inline::{Job, refusal};
use crate::error::{Error, Result};
use crate::limits::FLAT_STATEMENTS;
use crate::{Query, fingerprint};
use bstr::{BString, ByteSlice};
use gatebench_netlist::{InstanceId, Module, ModuleId, NamedValue, Wires};
use hashbrown::HashSet;

/// What [`CircuitEditor::flatten`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Flattened {
    /// The instances of modules that were dissolved, at all depths.
    pub dissolved: u64,
    /// The leaves that moved into the top.
    pub moved: u64,
    /// The modules that went.
    pub removed_modules: Vec<BString>,
}

/// What protects an instance of a module, and is handed down to the leaves in it.
#[derive(Clone, Default)]
struct Protection {
    is_kept: bool,
    /// The name of a `dont_touch` or `keep` attribute.
    attribute: Option<BString>,
}

/// Goes through all the work without keeping any of it, so that a refusal comes before the first change.
fn dry_run<'a>(query: Query<'a>, top: Module<'a>, guarded: &[ModuleId]) -> Result<()> {
    let is_guarded = |module: Module<'_>| guarded.binary_search(&module.original()).is_ok();
    let below = query.scopes_below(&[top])?.into_iter().map(|scope| scope.module);
    for module in below.filter(|module| module.id() != top.id()) {
        let guard = (is_guarded(module) && !is_guarded(top)).then_some("a translate_off before it");
        if let Some(part) = module.immovable_part(top).or(guard) {
            return Err(refusal(module, &format!("it has {part}")));
        }
    }
    let (mut jobs, mut names, mut nets) = (Job::of_top(query, top)?, HashSet::new(), 0);
    while let Some(job) = jobs.pop() {
        let added = job.additions(query, top, nets)?;
        let instances =
            added.instances.iter().map(|(_, it)| it.name()).filter(|name| !name.is_empty());
        let mut all = added.nets.iter().map(|(name, _)| &name[..]).chain(instances);
        if let Some(name) = all.find(|name| !names.insert(fingerprint(name)) || !top.is_free(name))
        {
            return Err(refusal(top, &format!("the name {} is taken or too long", name.as_bstr())));
        }
        nets += added.nets.len();
        jobs.extend(added.jobs);
    }
    Ok(())
}

impl CircuitEditor<'_> {
    fn protection(&self, job: &Job, outer: Protection) -> Result<Protection> {
        let (instance, module) =
            (self.instance(job.instance)?, self.netlist().editable(job.module)?);
        let own = instance.attributes().chain(module.attributes()).find(|it| it.protects());
        Ok(Protection {
            is_kept: outer.is_kept || self.is_kept(instance),
            attribute: own.and_then(|it| it.name).map(ToOwned::to_owned).or(outer.attribute),
        })
    }

    fn hand_down(
        &mut self,
        protection: &Protection,
        source: InstanceId,
        id: InstanceId,
    ) -> Result<()> {
        let source = self.instance(source)?;
        let (is_kept, is_marked) =
            (self.is_kept(source), source.attributes().any(NamedValue::protects));
        self.kept_leaves.extend((protection.is_kept || is_kept).then_some(id));
        if let Some(name) = protection.attribute.as_ref().filter(|_| !is_marked) {
            self.editor.set_attribute(id, name, Some(b"\"true\""))?;
        }
        Ok(())
    }

    /// Dissolves the hierarchy into the top, joining names with `/`, and removes the modules that are
    /// then unused. Stubs and the modules of library files stay as leaves.
    ///
    /// # Errors
    /// Fails if a module holds what cannot be moved: kept text, a hierarchical name or an untaken
    /// `ifdef` branch, for example.
    pub fn flatten(&mut self) -> Result<Flattened> {
        let (query, mut done) = (self.query(), Flattened::default());
        let tops = query.intended_tops()?;
        let (modules, statements) = query.expanded_size(&tops)?;
        if modules.max(statements) > FLAT_STATEMENTS {
            return Err(Error::new(format!(
                "that would make more than {FLAT_STATEMENTS} statements"
            )));
        }
        let guarded = self.netlist().guarded_modules();
        for &top in &tops {
            dry_run(query, self.netlist().editable(top.id())?, &guarded)?;
        }
        for id in Vec::from_iter(tops.into_iter().map(Module::id)) {
            let (query, top) = (self.query(), self.netlist().editable(id)?);
            let instances = Vec::from_iter(query.children(top).map(|(instance, _)| instance.id()));
            let jobs = Job::of_top(query, top)?.into_iter().rev();
            let mut jobs = Vec::from_iter(jobs.map(|job| (job, Protection::default())));
            while let Some((job, outer)) = jobs.pop() {
                let protection = self.protection(&job, outer)?;
                let added = job.additions(self.query(), self.netlist().editable(id)?, 0)?;
                (done.dissolved, done.moved) =
                    (done.dissolved + 1, done.moved + added.instances.len() as u64);
                added.nets.into_iter().for_each(|(name, net)| self.editor.put_net(id, &name, net));
                for (source, sketch) in &added.instances {
                    let moved = self.editor.put_instance(id, sketch);
                    self.hand_down(&protection, *source, moved)?;
                }
                added.assignments.iter().for_each(|it| self.editor.put_assignment(id, it));
                jobs.extend(added.jobs.into_iter().rev().map(|job| (job, protection.clone())));
            }
            self.editor.remove_instances(&instances, Wires::Keep)?;
        }
        Ok(Flattened { removed_modules: self.remove_unused_modules()?, ..done })
    }
}
