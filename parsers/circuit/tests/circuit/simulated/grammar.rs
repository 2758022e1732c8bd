//! Random designs from `designs.txt`, and small changes to them.

use fastrand::Rng;
use std::collections::HashMap;

pub struct Grammar(HashMap<&'static str, Vec<&'static str>>);

/// One alternative of a rule, with a child for each rule that it names.
#[derive(Clone)]
pub struct Tree {
    rule: &'static str,
    text: &'static str,
    children: Vec<Tree>,
}

/// Each rule that `text` names, with the text that follows it.
fn named_rules(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_past_name = |letter: char| !letter.is_ascii_lowercase() && letter != '_';
    text.split('%').skip(1).map(move |it| it.split_at(it.find(is_past_name).unwrap_or(it.len())))
}

impl Grammar {
    pub fn new() -> Self {
        let mut rules = HashMap::<_, Vec<_>>::new();
        for (rule, texts) in
            include_str!("designs.txt").lines().filter_map(|it| it.split_once(" :="))
        {
            rules.entry(rule).or_default().extend(texts.split('¦').map(str::trim));
        }
        Self(rules)
    }

    /// Takes its children from `spare` where it can, so that a change leaves the rest as it was.
    pub fn grow(&self, rule: &'static str, mut spare: Vec<Tree>, rng: &mut Rng) -> Tree {
        let text = *rng.choice(&self.0[rule]).unwrap();
        let child = |(rule, _)| match spare.iter().position(|tree| tree.rule == rule) {
            Some(found) => spare.remove(found),
            None => self.grow(rule, Vec::new(), rng),
        };
        Tree { rule, text, children: named_rules(text).map(child).collect() }
    }

    /// Chooses anew at one node below the root.
    pub fn mutate(&self, mut tree: &mut Tree, rng: &mut Rng) {
        let mut left = rng.usize(1..tree.size());
        while left > 0 {
            left -= 1;
            let holds_node =
                |child: &&mut Tree| left.checked_sub(child.size()).map(|it| left = it).is_none();
            tree = tree.children.iter_mut().find(holds_node).unwrap();
        }
        *tree = self.grow(tree.rule, std::mem::take(&mut tree.children), rng);
    }
}

impl Tree {
    fn size(&self) -> usize {
        1 + self.children.iter().map(Self::size).sum::<usize>()
    }

    pub fn verilog(&self) -> String {
        self.spell(&mut 0).replace(" \\n", "\n")
    }

    fn spell(&self, nodes: &mut usize) -> String {
        *nodes += 1;
        let number = nodes.to_string();
        let mut text = self.text.split('%').next().unwrap().to_owned();
        for ((_, rest), child) in named_rules(self.text).zip(&self.children) {
            text.extend([&child.spell(nodes), rest]);
        }
        text.replace('§', &number)
    }
}
