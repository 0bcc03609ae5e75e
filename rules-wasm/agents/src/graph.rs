//! A directed graph of names, and its cycles, in time linear in the length of the names.

const NONE: usize = usize::MAX;
/// The protocol's limit. A tool's own name is read again for each of its edges.
const LONGEST_NAME: usize = 128;

/// Names are kept in a trie. A pack has no randomness, so a server could make names collide in a hash table.
#[derive(Default)]
pub(crate) struct Graph {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

struct Node {
    byte: u8,
    child: usize,
    sibling: usize,
    first_edge: usize,
}

struct Edge {
    to: usize,
    /// The next edge from the same node.
    next: usize,
    is_firm: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    New,
    OnPath,
    Done,
}

impl Graph {
    /// Adds an edge. Edges are numbered in the order that they are added, and names of different scopes never meet.
    pub(crate) fn link(&mut self, scope: u32, from: &str, to: &str, is_firm: bool) {
        let (from, to) = (self.node(scope, from), self.node(scope, to));
        let next = std::mem::replace(&mut self.nodes[from].first_edge, self.edges.len());
        self.edges.push(Edge { to, next, is_firm });
    }

    #[inline(never)]
    fn node(&mut self, scope: u32, name: &str) -> usize {
        if self.nodes.is_empty() {
            self.nodes.push(Node { byte: 0, child: NONE, sibling: NONE, first_edge: NONE });
        }
        let mut at = 0;
        for byte in
            scope.to_be_bytes().into_iter().chain(name.bytes().take(LONGEST_NAME).map(|byte| byte.to_ascii_lowercase()))
        {
            let mut child = self.nodes[at].child;
            while let Some(other) = self.nodes.get(child).filter(|node| node.byte != byte) {
                child = other.sibling;
            }
            if child == NONE {
                child = self.nodes.len();
                let sibling = std::mem::replace(&mut self.nodes[at].child, child);
                self.nodes.push(Node { byte, child: NONE, sibling, first_edge: NONE });
            }
            at = child;
        }
        at
    }

    /// Edges that close a cycle, at most one from each node. The search keeps its own stack, as a chain may be long.
    pub(crate) fn closing_edges(&self, firm_only: bool) -> Vec<usize> {
        let mut closing = Vec::new();
        let mut visits = vec![Visit::New; self.nodes.len()];
        let mut path = Vec::new();
        for (root, node) in self.nodes.iter().enumerate() {
            if visits[root] == Visit::New {
                visits[root] = Visit::OnPath;
                path.push((root, node.first_edge, false));
            }
            while let Some((node, pending, has_closed)) = path.last_mut() {
                let Some(edge) = self.edges.get(*pending) else {
                    visits[*node] = Visit::Done;
                    path.pop();
                    continue;
                };
                let number = std::mem::replace(pending, edge.next);
                match visits[edge.to] {
                    _ if firm_only && !edge.is_firm => {}
                    Visit::New => {
                        visits[edge.to] = Visit::OnPath;
                        path.push((edge.to, self.nodes[edge.to].first_edge, false));
                    }
                    Visit::OnPath if !*has_closed => {
                        *has_closed = true;
                        closing.push(number);
                    }
                    Visit::OnPath | Visit::Done => {}
                }
            }
        }
        closing
    }
}
