//! The cycles of a directed graph.

const UNSEEN: u32 = 0;
const DONE: u32 = u32::MAX;

/// The strongly connected components that hold a cycle, among the nodes that `roots` lead to.
/// This is Tarjan's method with one number for each node, and without recursion.
pub fn components<'g>(
    nodes: usize,
    roots: impl Iterator<Item = u32>,
    edges: impl Fn(u32) -> &'g [u32],
) -> Vec<Vec<u32>> {
    // For a node that is open: the lowest place in `open` that it is known to reach, from 1.
    let mut lowest = vec![UNSEEN; nodes];
    let (mut open, mut path, mut found) = (Vec::new(), Vec::new(), Vec::new());
    for root in roots {
        let mut entered = (lowest[root as usize] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entered.take() {
                open.push(node);
                lowest[node as usize] = open.len() as u32;
                path.push((node, open.len() as u32, edges(node)));
            }
            let Some((node, place, rest)) = path.last_mut() else { break };
            let node = *node;
            match rest.first() {
                Some(&next) if lowest[next as usize] == UNSEEN => entered = Some(next),
                Some(&next) => {
                    lowest[node as usize] = lowest[node as usize].min(lowest[next as usize]);
                    *rest = &rest[1..];
                }
                None => {
                    if lowest[node as usize] == *place {
                        let members = &open[*place as usize - 1..];
                        members.iter().for_each(|&member| lowest[member as usize] = DONE);
                        if members.len() > 1 || edges(node).contains(&node) {
                            found.push(members.to_vec());
                        }
                        open.truncate(*place as usize - 1);
                    }
                    path.pop();
                }
            }
        }
    }
    found
}
