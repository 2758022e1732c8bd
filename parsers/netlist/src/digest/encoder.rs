//! The canonical encoding of a netlist's parts.
//!
//! It holds hashes of names and never their ids, which depend on how the text was cut into chunks.
//! Every list has its length in front, so different parts never encode alike.

use super::kept_text;
use super::parts::Record;
use crate::model::Context;
use crate::model::link::Target;
use crate::model::names::Names;
use crate::model::segment::{DeclarationDetail, Form, Leaf, Modifiers, Node, Tree};
use crate::{Assignment, Connection, Declaration, Instance, Item, Module, Netlist};
use xxhash_rust::xxh3::xxh3_64;

/// What stands in the place of a bit's number in a connection that selects none.
const WHOLE: u16 = 10_000;
const OPEN: u16 = 10_001;
const EXPRESSION: u16 = 10_002;
const _: () = assert!(Target::BITS == WHOLE, "released digests hold other selects as trees");

#[derive(Default)]
pub(super) struct Encoder<'a> {
    pub bytes: Vec<u8>,
    /// The hash of each cell and pin of the shapes, or 0 for a connection by position.
    shape_words: Vec<u64>,
    scoped: NameHashes<'a>,
    /// The last declaration's detail and its encoding: most declarations share theirs.
    detail: Option<&'a DeclarationDetail>,
    detail_bytes: Vec<u8>,
}

/// The hash of each name in a table, so that a name is hashed once however often it is used.
#[derive(Default)]
struct NameHashes<'a> {
    names: Option<&'a Names>,
    hashes: Vec<u64>,
}

impl<'a> NameHashes<'a> {
    #[inline]
    fn switch_to(&mut self, names: &'a Names) {
        if !self.names.is_some_and(|current| std::ptr::eq(current, names)) {
            self.names = Some(names);
            self.hashes.clear();
            self.hashes.extend(names.by_id().map(xxh3_64));
        }
    }

    #[inline]
    fn get(&self, id: u32) -> [u8; 8] {
        self.hashes[id as usize].to_le_bytes()
    }
}

impl<'a> Encoder<'a> {
    pub fn new(netlist: &Netlist) -> Self {
        let shape_words = netlist.shapes.names().map(|name| name.map_or(0, xxh3_64)).collect();
        Self { shape_words, ..Self::default() }
    }

    #[inline]
    pub fn part(&mut self, part: Record<'a>) {
        match part {
            Record::Item(Item::Module(module)) => self.header(module),
            Record::Item(Item::Declaration(declaration)) => self.declaration(declaration),
            Record::Item(Item::Instance(instance)) => self.instance(instance),
            Record::Item(Item::Assign(assignment)) => self.assignment(b'a', assignment),
            Record::Item(Item::Defparam(assignment)) => self.assignment(b'p', assignment),
            Record::Item(Item::Text(text)) => {
                self.begin(b't', text.context);
                self.tree(text.context, text.entry.attributes);
                self.word(&kept_text::canonical(text));
            }
            Record::EndModule => self.bytes.push(b'e'),
        }
    }

    #[inline]
    fn begin(&mut self, tag: u8, context: Context<'a>) {
        self.scoped.switch_to(&context.scope.names);
        self.bytes.push(tag);
    }

    fn header(&mut self, module: Module<'a>) {
        let (context, attributes) = module.attribute_tree();
        // A copy shares its declarations with its original, but not the names in them.
        self.detail = None;
        self.begin(b'm', context);
        self.word(module.name());
        self.tree(context, attributes);
        // Parameters in a header make those of the body local, so their place has a meaning.
        self.count(module.header_declarations().filter(|entry| entry.net().is_none()).count());
        self.count(module.ports().len());
        module.ports().for_each(|port| self.connection(port));
    }

    fn declaration(&mut self, declaration: Declaration<'a>) {
        self.begin(b'd', declaration.context);
        self.bytes.extend(self.scoped.get(declaration.name_id));
        let detail = declaration.detail();
        if self.detail.is_some_and(|last| std::ptr::eq(last, detail)) {
            self.bytes.extend_from_slice(&self.detail_bytes);
        } else {
            let start = self.bytes.len();
            self.declaration_detail(declaration.context, detail);
            self.detail = Some(detail);
            self.bytes[start..].clone_into(&mut self.detail_bytes);
        }
    }

    fn declaration_detail(&mut self, context: Context<'a>, detail: &DeclarationDetail) {
        let DeclarationDetail { head, dimensions, value } = *detail;
        self.word(head.kind.keyword().unwrap_or_default().as_bytes());
        self.word(head.data_type.map_or("", |data_type| data_type.keyword()).as_bytes());
        self.bytes.extend([head.vectored.map_or(2, u8::from), head.signed.into()]);
        for tree in [head.attributes, head.strength, head.range, head.delay, dimensions, value] {
            self.tree(context, tree);
        }
    }

    fn instance(&mut self, instance: Instance<'a>) {
        let (context, detail) = (instance.context, instance.detail());
        self.begin(if instance.is_primitive() { b'g' } else { b'i' }, context);
        self.bytes.extend(self.shape_words[instance.shape().words().start].to_le_bytes());
        self.word(instance.name());
        self.modifiers(context, detail.modifiers);
        self.tree(context, detail.range);
        self.count(instance.links().len());
        instance.connections().for_each(|connection| self.connection(connection));
    }

    #[inline(always)]
    fn connection(&mut self, connection: Connection<'a>) {
        let Connection { context, pin_word, wide } = connection;
        let pin = match pin_word {
            Some(word) => self.shape_words[word],
            None => connection.pin().map_or(0, |name| xxh3_64(name)),
        };
        let (net, select) = match wide.target {
            Target::Net(net) => (self.scoped.get(net), WHOLE),
            Target::Bit(net, bit) => (self.scoped.get(net), bit),
            Target::Open => ([0; 8], OPEN),
            Target::Expression(_) => ([0; 8], EXPRESSION),
        };
        let mut record = [0; 19];
        record[..8].copy_from_slice(&pin.to_le_bytes());
        record[8..16].copy_from_slice(&net);
        record[16..18].copy_from_slice(&select.to_le_bytes());
        record[18] = wide.attributes.is_some().into();
        self.bytes.extend_from_slice(&record);
        if let Some(attributes) = wide.attributes {
            self.nodes(context, attributes);
        }
        if let Target::Expression(tree) = wide.target {
            self.nodes(context, tree);
        }
    }

    fn assignment(&mut self, tag: u8, Assignment { context, entry, .. }: Assignment<'a>) {
        self.begin(tag, context);
        self.modifiers(context, entry.modifiers);
        self.nodes(context, entry.target);
        self.nodes(context, entry.value);
    }

    #[inline]
    fn modifiers(&mut self, context: Context<'a>, modifiers: Modifiers) {
        for tree in [modifiers.attributes, modifiers.strength, modifiers.parameters] {
            self.tree(context, tree);
        }
    }

    #[inline]
    fn tree(&mut self, context: Context<'a>, tree: Option<Tree>) {
        self.bytes.push(tree.is_some().into());
        if let Some(tree) = tree {
            self.nodes(context, tree);
        }
    }

    /// Postfix order and the size of each branch fix a tree's shape.
    fn nodes(&mut self, context: Context<'a>, tree: Tree) {
        let all = &context.segment.nodes;
        let settled;
        let first = tree.start(all);
        let mut nodes = &all[first..=tree.index()];
        if context.segment.source.is_none() {
            settled = tree.settled(all);
            nodes = &settled;
        }
        self.count(nodes.len() - 1);
        for (index, node) in (first..).zip(nodes) {
            match *node {
                Node::Leaf(Leaf::Scoped, id) => {
                    self.bytes.push(b'n');
                    self.bytes.extend(self.scoped.get(id));
                }
                Node::Leaf(leaf, id) => {
                    let is_name = matches!(leaf, Leaf::Name | Leaf::Label);
                    self.bytes.push(if is_name { b'n' } else { b'l' });
                    self.word(context.segment.symbols.get(id));
                }
                Node::Branch(form, start) => {
                    self.form(form);
                    self.count(index - start as usize);
                }
            }
        }
    }

    fn form(&mut self, form: Form) {
        self.bytes.push(match form {
            Form::Unary(_) => b'1',
            Form::Binary(_) => b'2',
            Form::Conditional => b'?',
            Form::MinTypMax => b'~',
            Form::Concatenation => b'{',
            Form::Replication => b'}',
            Form::Index => b'[',
            Form::PartSelect => b':',
            Form::PartSelectUp => b'+',
            Form::PartSelectDown => b'-',
            Form::Member => b'.',
            Form::Call => b'(',
            Form::Range => b']',
            Form::Named => b'=',
            Form::Attributes => b'*',
            Form::List => b',',
        });
        if let Form::Unary(operator) | Form::Binary(operator) = form {
            self.word(operator.symbol().as_bytes());
        }
    }

    #[inline]
    fn word(&mut self, word: &[u8]) {
        self.bytes.extend(xxh3_64(word).to_le_bytes());
    }

    #[inline]
    fn count(&mut self, count: usize) {
        self.bytes.extend((count as u32).to_le_bytes());
    }
}
