//! The places that name each net of a module.

use super::bits::Bits;
use std::collections::BTreeSet;

/// One place that names a net.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct UserEntry {
    pub net: u32,
    /// One more than the plain number that selects from the net, or 0.
    pub select: u32,
    /// That of the instance, assignment or declaration, with its kind in the top bits.
    pub segment: u32,
    pub index: u32,
    /// The serial number of a pin or a port, or the side of an assignment.
    pub serial: u32,
    /// The node that names the net, or 0 where there is no tree.
    pub node: u32,
}

/// A sorted array, which is quick to make and to read. The first edit of a net moves its entries to a
/// tree, which is quick to change.
pub(crate) struct UserTable {
    /// For each net where its entries start, and then where the last one's end.
    starts: Vec<usize>,
    gathered: Vec<UserEntry>,
    edited_nets: Bits,
    edited: BTreeSet<UserEntry>,
}

impl UserTable {
    /// `survey` visits every entry, and their nets are below `net_bound`.
    pub fn new(net_bound: usize, survey: impl Fn(&mut dyn FnMut(UserEntry))) -> Self {
        let (mut starts, mut total) = (vec![0; net_bound + 1], 0);
        survey(&mut |entry| starts[entry.net as usize + 1] += 1);
        // Each start stands one place late, and becomes the next net's as the entries come.
        for start in &mut starts {
            (*start, total) = (total, total + *start);
        }
        let mut gathered = vec![UserEntry::default(); total];
        survey(&mut |entry| {
            let next = &mut starts[entry.net as usize + 1];
            gathered[*next] = entry;
            *next += 1;
        });
        starts.windows(2).for_each(|ends| gathered[ends[0]..ends[1]].sort_unstable());
        Self { starts, gathered, edited_nets: Bits::default(), edited: BTreeSet::new() }
    }

    /// Where the entries of a net are in the array, unless it is new or has been edited.
    fn span(&self, net: u32) -> Option<std::ops::Range<usize>> {
        let end = *self.starts.get(net as usize + 1).filter(|_| !self.edited_nets.contains(net))?;
        Some(self.starts[net as usize]..end)
    }

    /// The entries of a net whose `select` is in this range, in order.
    pub fn of(&self, net: u32, first: u32, last: u32) -> impl Iterator<Item = UserEntry> + '_ {
        let (start, span) =
            (UserEntry { net, select: first, ..Default::default() }, self.span(net));
        let edited = if span.is_none() { self.edited.range(start..) } else { Default::default() };
        let gathered = &self.gathered[span.unwrap_or_default()];
        let all = gathered[gathered.partition_point(|it| it.select < first)..].iter().chain(edited);
        all.copied().take_while(move |it| it.net == net && it.select <= last)
    }

    /// The set in which the entries of `net` can be changed.
    pub fn edit(&mut self, net: u32) -> &mut BTreeSet<UserEntry> {
        if let Some(span) = self.span(net) {
            self.edited.extend(&self.gathered[span]);
            self.edited_nets.insert(net);
        }
        &mut self.edited
    }
}
