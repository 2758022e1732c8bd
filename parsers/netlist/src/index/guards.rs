//! What stands between `translate_off` and `translate_on`. Simulation reads it and synthesis does
//! not, so no edit may move it out of there.

use crate::model::segment::RunKind;
use crate::outline::pragmas::last_guard;
use crate::{Instance, ModuleId, Netlist};

impl Instance<'_> {
    /// Whether synthesis skips it or a part of it, for a `translate_off` in the body of its module.
    pub fn is_guarded(self) -> bool {
        let (module, id) = (self.module(), self.id());
        let run =
            module.has_guard().then(|| module.run_of(RunKind::Instances, id.segment, id.index));
        let Some((_, run)) = run.flatten() else { return false };
        let (header, own) = (module.entry.header, (id.segment, run, id.index));
        for segment in (header.segment..=id.segment).rev() {
            let all = &module.context(segment).segment.pragmas;
            let start = all.partition_point(|it| (segment, it.run) <= (header.segment, header.run));
            let end = all.partition_point(|it| (segment, it.run, it.entries.start) <= own);
            for pragmas in all[start..end].iter().rev() {
                if let Some(is_off) = pragmas.last_guard() {
                    let is_own = (segment, pragmas.run) == (id.segment, run)
                        && pragmas.entries.contains(&id.index);
                    return is_off
                        || is_own && pragmas.verbatim.as_deref().and_then(last_guard).is_some();
                }
            }
        }
        false
    }
}

impl Netlist {
    /// The modules that were read after a `translate_off`, and before its `translate_on`, sorted.
    pub fn guarded_modules(&self) -> Vec<ModuleId> {
        let mut guards = Vec::new();
        for segment in &self.segments {
            let own = segment.pragmas.iter().filter_map(|it| Some((it.run, it.last_guard()?)));
            guards.extend(own.map(|(run, is_off)| ((segment.number, run), is_off)));
        }
        let guarded = self.read_modules().iter().filter(|entry| {
            let end = guards.partition_point(|it| it.0 <= (entry.header.segment, entry.header.run));
            matches!(guards[..end], [.., (_, true)])
        });
        guarded.map(|entry| entry.scope.module).collect()
    }
}
