//! Pairs the instances of two units by name.
//!
//! Both lists are read in step, and only what is out of step waits in a table. So two netlists in
//! nearly the same order need no index of names.

use super::side::Side;
use super::{NEW, OLD};
use crate::constant::Span;
use crate::error::{Error, Place, Result};
use crate::limits;
use crate::link::element_name;
use bstr::BStr;
use gatebench_netlist::Instance;
use hashbrown::HashMap;
use std::borrow::Cow;

/// An instance or one element of an array, which is the same as an instance called `name[index]`.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub instance: Instance<'a>,
    /// From the right end of the array's range.
    pub offset: u32,
}

pub struct Leftovers<'a> {
    /// What the other side lacks, with its name, in the order of the file.
    pub lone: [Vec<(Cow<'a, BStr>, Element<'a>)>; 2],
    pub unnamed: [Vec<Instance<'a>>; 2],
}

struct Elements<'s, 'a, I> {
    side: &'s Side<'s, 'a>,
    instances: I,
    /// An array, and how many of its elements are still to come.
    array: Option<(Instance<'a>, Span, u32)>,
    unnamed: Vec<Instance<'a>>,
}

impl<'a, I: Iterator<Item = Instance<'a>>> Elements<'_, 'a, I> {
    #[inline]
    fn next(&mut self) -> Result<Option<(Cow<'a, BStr>, Element<'a>)>> {
        loop {
            if let Some((instance, span, left @ 1..)) = &mut self.array {
                *left -= 1;
                let name = element_name(*instance, Some(span.index((*left).into())));
                return Ok(Some((name, Element { instance: *instance, offset: *left })));
            }
            let Some(instance) = self.instances.next() else { return Ok(None) };
            match (instance.name(), self.side.unit.array(instance)) {
                (name, _) if name.is_empty() => self.unnamed.push(instance),
                (name, None) => return Ok(Some((name.into(), Element { instance, offset: 0 }))),
                (_, Some(span)) if span.len() <= limits::WIDTH as u64 => {
                    self.array = Some((instance, span, span.len() as u32))
                }
                _ => {
                    let message = format!("this array has more than {} instances", limits::WIDTH);
                    return Err(Error::at(Place::of_instance(instance), message));
                }
            }
        }
    }
}

pub fn pair_up<'s, 'a>(
    sides: &'s [Side<'s, 'a>; 2],
    mut visit: impl FnMut([Element<'a>; 2]) -> Result<()>,
) -> Result<Leftovers<'a>> {
    let mut lists = sides.each_ref().map(|side| Elements {
        side,
        instances: side.unit.module.instances(),
        array: None,
        unnamed: Vec::new(),
    });
    let mut waiting = [HashMap::new(), HashMap::new()];
    // Instances whose name was already waiting, as only a faulty netlist has them.
    let mut repeats = [Vec::new(), Vec::new()];
    // After a pair was found in the table, only the side that lags is read, until both are in step.
    let mut heads = [lists[OLD].next()?, lists[NEW].next()?];
    loop {
        match &heads {
            [None, None] => break,
            [Some(old), Some(new)] if old.0 == new.0 => {
                visit([old.1, new.1])?;
                heads = [lists[OLD].next()?, lists[NEW].next()?];
                continue;
            }
            _ => {}
        }
        let found = [OLD, NEW].into_iter().find_map(|side| {
            let (name, element) = heads[side].as_ref()?;
            Some((side, *element, waiting[1 - side].remove(name)?))
        });
        if let Some((side, element, partner)) = found {
            visit(if side == OLD { [element, partner] } else { [partner, element] })?;
            heads[side] = lists[side].next()?;
            continue;
        }
        for side in [OLD, NEW] {
            if let Some((name, element)) = std::mem::replace(&mut heads[side], lists[side].next()?)
                && let Err(taken) = waiting[side].try_insert(name, element)
            {
                repeats[side].push((taken.entry.key().clone(), element));
            }
        }
    }
    let mut lone: [Vec<_>; 2] = waiting.map(|table| table.into_iter().collect());
    for side in [OLD, NEW] {
        lone[side].append(&mut repeats[side]);
        lone[side].sort_by(|a, b| (&a.0, a.1.instance.line()).cmp(&(&b.0, b.1.instance.line())));
    }
    let mut rest = [Vec::new(), Vec::new()];
    let [mut old, mut new] = lone.map(|list| list.into_iter().peekable());
    while let (Some(first), Some(second)) = (old.peek(), new.peek()) {
        match first.0.cmp(&second.0) {
            std::cmp::Ordering::Less => rest[OLD].extend(old.next()),
            std::cmp::Ordering::Greater => rest[NEW].extend(new.next()),
            std::cmp::Ordering::Equal => {
                visit([first.1, second.1])?;
                old.next();
                new.next();
            }
        }
    }
    rest[OLD].extend(old);
    rest[NEW].extend(new);
    rest.iter_mut().for_each(|list| list.sort_by_key(|(_, element)| element.instance.line()));
    Ok(Leftovers { lone: rest, unnamed: lists.map(|list| list.unnamed) })
}
