//! Whether a backtracking engine can take exponential time on a regular expression.
//!
//! It can when a loop matches some text in two ways. Each loop becomes a Glushkov automaton, whose states are the
//! places in it that match a character, and two walks over the same text are followed until they part and meet again.

use assay_sdk::host::RegexNode;

/// A set of states.
type States = u64;

const UNBOUNDED: u32 = u32::MAX;
/// A counted repeat this large is as slow as an endless one.
const MANY: u32 = 10;
/// Bounds the work on one loop. A larger one is not judged, though the loops inside it are.
const STEPS: u32 = 512;

pub(crate) fn is_exponential(nodes: &[RegexNode]) -> bool {
    (0..nodes.len()).filter(|at| nodes[*at].op == "repeat" && nodes[*at].max >= MANY).any(|at| {
        let mut automaton = Automaton { nodes, states: Vec::new(), has_double_edge: false, steps: 0 };
        automaton.part(at + 1).is_some_and(|body| {
            automaton.link(body.last, body.first);
            automaton.has_double_edge || automaton.has_two_walks()
        })
    })
}

struct State {
    ascii: u128,
    /// The first range beyond ASCII stands for them all.
    wide: (u32, u32),
    next: States,
}

impl State {
    fn accepting(node: &RegexNode) -> Self {
        let mut state = Self { ascii: 0, wide: (0, 0), next: 0 };
        for range in &node.characters {
            (range.start..range.end.min(128)).for_each(|character| state.ascii |= 1 << character);
            if range.end > 128 {
                state.wide = (range.start.max(128), range.end);
                break;
            }
        }
        state
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.ascii & other.ascii != 0 || (self.wide.0 < other.wide.1 && other.wide.0 < self.wide.1)
    }
}

#[derive(Clone, Copy)]
struct Part {
    first: States,
    last: States,
    may_be_empty: bool,
}

const EMPTY: Part = Part { first: 0, last: 0, may_be_empty: true };

struct Automaton<'a> {
    nodes: &'a [RegexNode],
    states: Vec<State>,
    /// Two operators lead from one state to another, as in `(a+)+`.
    has_double_edge: bool,
    steps: u32,
}

fn members(states: States) -> impl Iterator<Item = usize> {
    (0..(States::BITS - states.leading_zeros()) as usize).filter(move |state| states >> state & 1 == 1)
}

impl Automaton<'_> {
    fn part(&mut self, at: usize) -> Option<Part> {
        let nodes = self.nodes;
        let node = nodes.get(at).filter(|_| self.steps < STEPS && self.states.len() < States::BITS as usize)?;
        self.steps += 1;
        let inside = (at + 1..nodes.len()).take_while(|later| nodes[*later].parent as usize >= at);
        let mut children = inside.filter(|later| nodes[*later].parent as usize == at);
        match node.op.as_str() {
            "characters" => {
                let only = 1 << self.states.len();
                self.states.push(State::accepting(node));
                Some(Part { first: only, last: only, may_be_empty: false })
            }
            "sequence" => children.try_fold(EMPTY, |head, child| self.part(child).map(|tail| self.join(head, tail))),
            "choice" => children.try_fold(Part { may_be_empty: false, ..EMPTY }, |all, child| {
                let Part { first, last, may_be_empty } = self.part(child)?;
                Some(Part {
                    first: all.first | first,
                    last: all.last | last,
                    may_be_empty: all.may_be_empty || may_be_empty,
                })
            }),
            "repeat" => self.repeat(at + 1, node.min, node.max),
            _ => Some(EMPTY),
        }
    }

    /// A few copies of a counted repeat are as ambiguous as many.
    fn repeat(&mut self, body: usize, min: u32, max: u32) -> Option<Part> {
        let mut tail = EMPTY;
        let mut required = min.min(4);
        if max == UNBOUNDED {
            tail = self.part(body)?;
            self.link(tail.last, tail.first);
            tail.may_be_empty |= min == 0;
            required = required.saturating_sub(1);
        } else {
            for _ in 0..max.saturating_sub(min).min(2) {
                let copy = self.part(body)?;
                tail = Part { may_be_empty: true, ..self.join(copy, tail) };
            }
        }
        (0..required).try_fold(tail, |tail, _| self.part(body).map(|copy| self.join(copy, tail)))
    }

    fn join(&mut self, head: Part, tail: Part) -> Part {
        self.link(head.last, tail.first);
        Part {
            first: head.first | if head.may_be_empty { tail.first } else { 0 },
            last: tail.last | if tail.may_be_empty { head.last } else { 0 },
            may_be_empty: head.may_be_empty && tail.may_be_empty,
        }
    }

    fn link(&mut self, from: States, to: States) {
        for state in members(from) {
            self.has_double_edge |= self.states[state].next & to != 0;
            self.states[state].next |= to;
        }
    }

    fn has_two_walks(&self) -> bool {
        let states = &self.states;
        let alike =
            |state: &State| (0..states.len()).fold(0, |set, at| set | States::from(state.overlaps(&states[at])) << at);
        let alike: Vec<States> = states.iter().map(alike).collect();
        let mut seen: Vec<States> = (0..states.len()).map(|state| 1 << state).collect();
        let mut pending: Vec<(usize, usize)> = (0..states.len()).map(|state| (state, state)).collect();
        while let Some((left, right)) = pending.pop() {
            if left != right && states[left].next & states[right].next != 0 {
                return true;
            }
            for next in members(states[left].next) {
                let others = states[right].next & alike[next] & !seen[next];
                seen[next] |= others;
                members(others).for_each(|other| pending.push((next, other)));
            }
        }
        false
    }
}
