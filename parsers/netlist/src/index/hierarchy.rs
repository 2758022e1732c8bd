//! The instances of each module, and the modules that have none.

use super::users::Change;
use crate::model::indexes::{Hierarchy, Root};
use crate::{Instance, InstanceId, Module, ModuleId, Netlist, Shape};
use hashbrown::{HashMap, HashSet};

const FIRST: InstanceId = InstanceId { module: ModuleId(0), segment: 0, index: 0 };

/// The module of the design that a shape stands for.
fn child<'a>(netlist: &'a Netlist, shape: Shape<'_>) -> Option<Module<'a>> {
    netlist.find_module(shape.cell()).filter(|it| !it.is_library() && !shape.is_primitive())
}

fn is_unnamed(netlist: &Netlist, shape: Shape<'_>) -> bool {
    shape.pins().next().is_some_and(|first| first.is_none())
        || netlist.references().has_wildcards && shape.pins().flatten().any(|pin| pin.is_empty())
}

impl Hierarchy {
    fn of(netlist: &Netlist) -> Self {
        let (mut all, mut pairs) = (Self::default(), Vec::new());
        let mut shapes: Vec<_> = netlist.shapes().map(|it| (child(netlist, it), 0)).collect();
        netlist.modules().flat_map(Module::instances).for_each(|instance| {
            let (child, count) = &mut shapes[instance.shape().index()];
            *count += 1;
            pairs.extend(child.map(|child| (instance.id(), child.id())));
        });
        for (shape, (child, count)) in netlist.shapes().zip(shapes) {
            match child {
                Some(_) if !is_unnamed(netlist, shape) => {}
                Some(child) => *all.unnamed.entry(child.id()).or_default() += count,
                None => *all.leaves.entry_ref(&**shape.cell()).or_default() += count,
            }
        }
        all.instances = pairs.iter().map(|&(instance, child)| (child, instance)).collect();
        all.children = pairs.into_iter().collect();
        netlist.modules().for_each(|module| all.review(netlist, module.id()));
        let mut unseen: Vec<_> = (0..netlist.module_bound() as u32)
            .map(|id| all.instances_of(ModuleId(id)).count())
            .collect();
        let mut ready: Vec<_> =
            netlist.modules().map(Module::id).filter(|id| unseen[id.index()] == 0).collect();
        let mut depths = HashMap::new();
        while let Some(parent) = ready.pop() {
            depths.insert(parent, depths.len() as i64);
            for (_, child) in all.children_of(parent) {
                unseen[child.index()] -= 1;
                ready.extend((unseen[child.index()] == 0).then_some(child));
            }
        }
        Self { depths, ..all }
    }

    fn depth(&self, module: ModuleId) -> i64 {
        self.depths.get(&module).copied().unwrap_or(0)
    }

    /// The modules from `outer` down and those from `inner` up, in turns, until one side has no more.
    fn both_ways(
        &self,
        outer: ModuleId,
        inner: ModuleId,
    ) -> impl Iterator<Item = [Option<ModuleId>; 2]> {
        let mut down = reach(outer, |module| self.children_of(module).map(|pair| pair.1));
        let mut up = reach(inner, |module| self.instances_of(module).map(InstanceId::module));
        let next = move |last: &[Option<ModuleId>; 2]| {
            (!last.contains(&None)).then(|| [down.next(), up.next()])
        };
        std::iter::successors(Some([Some(outer), Some(inner)]), next)
    }

    /// Makes `child` deeper than `parent`, by moving all below the one or all above the other.
    fn deepen(&mut self, parent: ModuleId, child: ModuleId) {
        let lack = self.depth(parent).saturating_sub(self.depth(child)).saturating_add(1);
        if lack > 0 {
            let turns: Vec<_> = self.both_ways(child, parent).collect();
            let (side, shift) =
                if turns[turns.len() - 1][0].is_none() { (0, lack) } else { (1, -lack) };
            for module in HashSet::<_>::from_iter(turns.iter().filter_map(|turn| turn[side])) {
                self.depths.insert(module, self.depth(module).saturating_add(shift));
            }
        }
    }

    fn instances_of(&self, module: ModuleId) -> impl Iterator<Item = InstanceId> {
        let pairs = self.instances.range((module, FIRST)..);
        pairs.take_while(move |pair| pair.0 == module).map(|pair| pair.1)
    }

    fn children_of(&self, module: ModuleId) -> impl Iterator<Item = (InstanceId, ModuleId)> {
        let pairs = self.children.range((InstanceId { module, ..FIRST }, ModuleId(0))..);
        pairs.copied().take_while(move |pair| pair.0.module == module)
    }

    /// Decides anew whether a module is a root.
    pub fn review(&mut self, netlist: &Netlist, id: ModuleId) {
        for kind in [Root::Top, Root::Stub, Root::Orphan] {
            self.roots.remove(&(kind, id));
        }
        let is_linked =
            |it: &Module<'_>| netlist.find_module(it.name()).map(Module::id) == Some(id);
        if self.instances_of(id).all(|instance| instance.module == id)
            && let Some(module) = netlist.module(id).filter(|it| !it.is_library()).filter(is_linked)
        {
            let kind = match module.has_body() {
                false => Root::Stub,
                true if netlist.indexes.abandoned.contains(&id) => Root::Orphan,
                true => Root::Top,
            };
            self.roots.insert((kind, id));
        }
    }

    pub fn count(&mut self, netlist: &Netlist, instance: Instance<'_>, change: Change) {
        let Some(child) = child(netlist, instance.shape()).map(Module::id) else {
            return change.count(self.leaves.entry_ref(&**instance.cell()).or_default());
        };
        if change == Change::Comes {
            self.deepen(instance.id().module, child);
        }
        change.apply(&mut self.instances, (child, instance.id()));
        change.apply(&mut self.children, (instance.id(), child));
        if is_unnamed(netlist, instance.shape()) {
            change.count(self.unnamed.entry(child).or_default());
        }
        self.review(netlist, child);
    }
}

impl Netlist {
    fn hierarchy(&self) -> &Hierarchy {
        self.indexes.hierarchy.get_or_init(|| Hierarchy::of(self))
    }

    /// The modules of this kind that nothing instantiates, in the order of their ids.
    pub fn roots(&self, kind: Root) -> impl Iterator<Item = Module<'_>> {
        let ids = self.hierarchy().roots.range((kind, ModuleId(0))..=(kind, ModuleId(u32::MAX)));
        ids.filter_map(|&(_, id)| self.module(id)).filter(|root| root.generators().next().is_none())
    }

    /// Call this before an instance goes or gets another cell.
    pub(crate) fn abandon(&mut self, id: InstanceId) {
        let module = self.instance(id).and_then(|instance| child(self, instance.shape()));
        let module = module.map(Module::id);
        self.indexes.abandoned.extend(module);
    }

    /// Whether a cell that is no module of the design has an instance.
    pub fn uses_leaf(&self, cell: &[u8]) -> bool {
        self.hierarchy().leaves.get(cell).is_some_and(|&count| count > 0)
    }
}

impl<'a> Module<'a> {
    /// The instances of this module, wherever they stand. Those of a library's module are not known.
    pub fn instantiations(self) -> impl Iterator<Item = Instance<'a>> {
        let ids = self.netlist.hierarchy().instances_of(self.id());
        ids.filter_map(move |id| self.netlist.instance(id))
    }

    /// Its instances of the design's modules, each with that module.
    pub fn children(self) -> impl Iterator<Item = (Instance<'a>, Module<'a>)> {
        let (netlist, pairs) = (self.netlist, self.netlist.hierarchy().children_of(self.id()));
        pairs.filter_map(|(instance, child)| netlist.instance(instance).zip(netlist.module(child)))
    }

    /// Whether an instance of it connects by position or by `.*`.
    pub(crate) fn has_unnamed_connections(self) -> bool {
        self.netlist.hierarchy().unnamed.get(&self.id()).is_some_and(|&count| count > 0)
    }

    /// Whether `inner` is this module or stands somewhere below it.
    pub(crate) fn contains(self, inner: ModuleId) -> bool {
        let (all, outer) = (self.netlist.hierarchy(), self.id());
        let meets = |[below, above]: [_; 2]| below == Some(inner) || above == Some(outer);
        all.depth(outer) <= all.depth(inner) && all.both_ways(outer, inner).any(meets)
    }
}

/// `start`, and then the far end of each edge that can be reached from it.
fn reach<Edges: Iterator<Item = ModuleId>>(
    start: ModuleId,
    edges: impl Fn(ModuleId) -> Edges,
) -> impl Iterator<Item = ModuleId> {
    let (mut open, mut seen) = (vec![edges(start)], HashSet::<_>::from_iter([start]));
    std::iter::once(start).chain(std::iter::from_fn(move || {
        loop {
            match open.last_mut()?.next() {
                Some(next) => {
                    open.extend(seen.insert(next).then(|| edges(next)));
                    return Some(next);
                }
                None => open.pop(),
            };
        }
    }))
}
