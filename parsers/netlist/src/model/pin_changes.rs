//! The steps that change one pin of an instance in place. It must stand in its side segment.
//!
//! One whose pins come, go or are renamed gets a shape of its own, with room to grow. Its links have
//! the same room. Pins close up from the nearer end, so a loop from either end costs no copying.

use super::link::Target;
use super::segment::Segment;
use super::shapes::Shapes;
use super::{InstanceId, Netlist, ShapeId};

/// An instance in a side segment.
struct EditedInstance<'a> {
    side: &'a mut Segment,
    shapes: &'a mut Shapes,
    index: u32,
}

impl EditedInstance<'_> {
    fn shape(&mut self) -> &mut ShapeId {
        let instances = &mut self.side.instances;
        &mut instances.shape_ids[instances.shapes.get(self.index) as usize]
    }

    fn own_shape(&mut self) -> ShapeId {
        let shared = *self.shape();
        *self.shape() = self.shapes.own(shared);
        *self.shape()
    }

    fn start(&self) -> usize {
        self.side.instances.link_starts.get(self.index) as usize
    }
}

impl Netlist {
    fn row(&mut self, id: InstanceId) -> EditedInstance<'_> {
        let instance = self.instance(id).expect("it was checked");
        let (side, index) = (instance.context.segment.number as usize, instance.index);
        EditedInstance { side: &mut self.segments[side], shapes: &mut self.shapes, index }
    }

    /// Keeps the index of a shape's pins by name right, around a change of the pin at `position`.
    fn index_pin(&mut self, shape: ShapeId, position: usize, is_present: bool) {
        let all = self.indexes.pin_serials.get_mut().unwrap_or_else(|error| error.into_inner());
        let (serials, shape) = (all.get_mut(&shape), self.shapes.get(shape));
        match serials.zip(shape.pin(position)) {
            Some((serials, name)) if is_present => {
                serials.insert((**name).into(), shape.serial(position))
            }
            Some((serials, name)) => serials.remove(&**name),
            None => None,
        };
    }

    pub(crate) fn set_link(&mut self, id: InstanceId, position: usize, target: Target) {
        let row = self.row(id);
        let (at, side) = (row.start() + position, row.side);
        let old = side.overflow.unpack(side.links[at]);
        side.links[at] = side.overflow.pack(super::link::WideLink { target, ..old });
    }

    /// Adds an open pin, and gives its position.
    pub(crate) fn push_link(&mut self, id: InstanceId, name: Option<&[u8]>) -> usize {
        let mut row = self.row(id);
        let (shape, start) = (row.own_shape(), row.start());
        let (count, open) =
            (row.shapes.words(shape).len() - 1, row.side.overflow.pack(Target::Open.into()));
        let room = row.shapes.push_pin(shape, name);
        if room > 0 {
            row.side.instances.link_starts.set(row.index, row.side.links.len() as u32);
            let links = row.side.links[start..][..count].to_vec();
            links.into_iter().chain(vec![open; room]).for_each(|link| row.side.links.push(link));
        }
        let at = row.start() + count;
        row.side.links[at] = open;
        self.index_pin(shape, count, true);
        count
    }

    pub(crate) fn remove_link(&mut self, id: InstanceId, position: usize) {
        let shape = self.row(id).own_shape();
        self.index_pin(shape, position, false);
        let row = self.row(id);
        let (start, count) = (row.start(), row.shapes.words(shape).len() - 1);
        let links = &mut row.side.links[start..][..count];
        if row.shapes.remove_pin(shape, position) {
            links[..=position].rotate_right(1);
            row.side.instances.link_starts.set(row.index, start as u32 + 1);
        } else {
            links[position..].rotate_left(1);
        }
    }

    pub(crate) fn rename_link(&mut self, id: InstanceId, position: usize, name: &[u8]) {
        let shape = self.row(id).own_shape();
        self.index_pin(shape, position, false);
        self.shapes.rename_pin(shape, position, name);
        self.index_pin(shape, position, true);
    }
}
