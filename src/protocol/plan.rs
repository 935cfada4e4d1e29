//! Layouts flattened into steps for the walker, with the fields that a sink does not want skipped in runs.

use std::ops::Range;

use super::layout::{Case, Count, Node, Word};
use super::{Field, FieldId, MessageType, Schema, TypeId};

/// The steps that walk every message type of one schema, reporting a chosen set of fields.
pub(crate) struct Plan {
    steps: Vec<PlanStep>,
    types: Vec<Range<usize>>,
}

/// A field that a step reads, and whether the sink hears of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub(super) field: FieldId,
    pub(super) wanted: bool,
}

/// `over` and `body` count the steps that follow.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(super) enum PlanStep {
    Skip(u32),
    /// Skips `size` bytes for each bit of `mask` that is set.
    SkipFlagged {
        register: u8,
        mask: u32,
        size: u32,
    },
    SkipItems {
        count: Count<u8>,
        size: u32,
    },
    /// Skips items that are each `before` bytes, so many packed numbers, and `after` bytes.
    SkipPackedItems {
        count: Count<u8>,
        before: u8,
        numbers: u8,
        after: u8,
    },
    Align,
    Clear {
        register: u8,
    },
    Word {
        word: Word,
        register: u8,
        target: Target,
    },
    Packed {
        register: u8,
        overlong_wanted: bool,
        base: u32,
        target: Target,
    },
    Vector(Target),
    Rotation {
        absent: Option<u8>,
        target: Target,
    },
    Text {
        wide: bool,
        target: Target,
    },
    Bytes {
        count: Count<u8>,
        target: Target,
    },
    Enter(FieldId),
    Leave(FieldId),
    List {
        count: Count<u8>,
        body: u32,
        target: Target,
    },
    If {
        register: u8,
        set: bool,
        mask: u32,
        over: u32,
    },
    JumpIfEqual {
        register: u8,
        value: u32,
        over: u32,
    },
    Jump {
        over: u32,
    },
    Within {
        register: u8,
        body: u32,
        size: FieldId,
    },
    Optional {
        over: u32,
    },
}

impl PlanStep {
    /// The field that it reads, if it reads one.
    pub(super) fn target(&self) -> Option<Target> {
        match *self {
            Self::Word { target, .. }
            | Self::Packed { target, .. }
            | Self::Vector(target)
            | Self::Rotation { target, .. }
            | Self::Text { target, .. }
            | Self::Bytes { target, .. }
            | Self::List { target, .. } => Some(target),
            _ => None,
        }
    }
}

impl Plan {
    /// A plan that reports the fields that are `wanted`. A struct or list need not be wanted for its contents to be.
    pub(crate) fn new(schema: &Schema, wanted: impl Fn(&Field) -> bool) -> Self {
        Self::build(&schema.types, &schema.fields, &wanted)
    }

    pub(super) fn build(types: &[MessageType], fields: &[Field], wanted: &dyn Fn(&Field) -> bool) -> Self {
        let planner = Planner { fields, wanted };
        let mut plan = Self { steps: Vec::new(), types: Vec::with_capacity(types.len()) };
        for kind in types {
            let start = plan.steps.len();
            plan.steps.extend(planner.block(&kind.body));
            plan.types.push(start..plan.steps.len());
        }
        plan
    }

    /// Makes each walk end after the last wanted value. It then tells nothing of the bytes that follow.
    pub(super) fn ending_early(mut self) -> Self {
        for range in &mut self.types {
            let steps = &self.steps[range.clone()];
            let last = steps.iter().rposition(|step| step.target().is_some_and(|target| target.wanted));
            let ends = steps[..last.map_or(0, |last| last + 1)].iter().enumerate().map(|(place, step)| match step {
                PlanStep::List { body, .. } | PlanStep::Within { body, .. } => place + 1 + *body as usize,
                _ => place + 1,
            });
            range.end = range.start + ends.max().unwrap_or(0);
        }
        self
    }

    #[inline]
    pub(super) fn steps(&self, id: TypeId) -> &[PlanStep] {
        &self.steps[self.types[id.index()].clone()]
    }
}

struct Planner<'a> {
    fields: &'a [Field],
    wanted: &'a dyn Fn(&Field) -> bool,
}

/// A sequence of steps that is being built.
#[derive(Default)]
struct Block {
    steps: Vec<PlanStep>,
    /// The first step that a new skip may be merged into. A jump can land here, so earlier ones must not grow.
    mergeable_from: usize,
}

impl Block {
    fn push(&mut self, step: PlanStep) {
        match (step, self.steps[self.mergeable_from..].last_mut()) {
            (PlanStep::Skip(0), _) => {}
            (PlanStep::Skip(more), Some(PlanStep::Skip(size))) if size.checked_add(more).is_some() => *size += more,
            (
                PlanStep::SkipFlagged { register, mask: more, size },
                Some(PlanStep::SkipFlagged { register: same, mask, size: each }),
            ) if (register, size) == (*same, *each) && more & *mask == 0 => {
                *mask |= more;
            }
            _ => self.steps.push(step),
        }
    }

    /// Adds a step that jumps over or repeats `body`.
    fn nest(&mut self, head: impl FnOnce(u32) -> PlanStep, body: Vec<PlanStep>) {
        self.steps.push(head(body.len() as u32));
        self.steps.extend(body);
        self.mergeable_from = self.steps.len();
    }
}

/// One step for a list whose items need only their packed numbers measured. An object's appearance has three.
fn skip_packed_items(count: Count<u8>, mut item: &[PlanStep]) -> Option<PlanStep> {
    let (mut before, mut after) = (0, 0);
    if let [PlanStep::Skip(size), ref rest @ ..] = *item {
        (before, item) = (size.try_into().ok()?, rest);
    }
    if let [ref rest @ .., PlanStep::Skip(size)] = *item {
        (after, item) = (size.try_into().ok()?, rest);
    }
    let is_unused = |step: &PlanStep| {
        matches!(
            step,
            PlanStep::Packed { register: 0, overlong_wanted: false, target: Target { wanted: false, .. }, .. }
        )
    };
    let numbers = u8::try_from(item.len()).ok().filter(|&numbers| numbers > 0 && item.iter().all(is_unused))?;
    Some(PlanStep::SkipPackedItems { count, before, numbers, after })
}

impl Planner<'_> {
    fn block(&self, nodes: &[Node]) -> Vec<PlanStep> {
        let mut block = Block::default();
        nodes.iter().for_each(|node| self.add(node, &mut block));
        block.steps
    }

    fn add(&self, node: &Node, block: &mut Block) {
        match *node {
            Node::Code(_) => block.push(PlanStep::Skip(4)),
            Node::Align => block.push(PlanStep::Align),
            Node::Number { field, word, .. } => block.push(match (self.target(field), self.register(field)) {
                (Target { wanted: false, .. }, 0) => PlanStep::Skip(word.advance.into()),
                (target, register) => PlanStep::Word { word, register, target },
            }),
            Node::Packed { field, base, notes_overlong } => {
                let overlong_wanted = notes_overlong && self.target(field.next()).wanted;
                block.push(PlanStep::Packed {
                    register: self.register(field),
                    overlong_wanted,
                    base,
                    target: self.target(field),
                });
            }
            Node::Vector(field) => block.push(match self.target(field) {
                target if target.wanted => PlanStep::Vector(target),
                _ => PlanStep::Skip(12),
            }),
            Node::Rotation { field, absent } => block.push(match (self.target(field), absent) {
                (Target { wanted: false, .. }, None) => PlanStep::Skip(16),
                (target, _) => PlanStep::Rotation { absent: absent.map(|flags| self.register(flags)), target },
            }),
            Node::Text { field, wide } => block.push(PlanStep::Text { wide, target: self.target(field) }),
            Node::Bytes { field, count } => {
                block.push(PlanStep::Bytes { count: self.count(count), target: self.target(field) });
            }
            Node::Struct { field, ref body } => self.structure(self.target(field), body, block),
            Node::List { field, count, ref item } => self.list(self.target(field), self.count(count), item, block),
            Node::If { on, mask, set, ref body } => {
                let (register, body) = (self.register(on), self.block(body));
                match body[..] {
                    [PlanStep::Skip(size)] if set && mask.is_power_of_two() => {
                        block.push(PlanStep::SkipFlagged { register, mask, size });
                    }
                    _ => block.nest(|over| PlanStep::If { register, set, mask, over }, body),
                }
            }
            Node::Switch { on, ref cases } => self.switch(self.register(on), cases, block),
            Node::Within { size, ref body } => {
                block.nest(|body| PlanStep::Within { register: self.register(size), body, size }, self.block(body));
            }
            Node::Optional(ref body) => block.nest(|over| PlanStep::Optional { over }, self.block(body)),
        }
    }

    fn structure(&self, target: Target, body: &[Node], block: &mut Block) {
        if target.wanted {
            block.push(PlanStep::Enter(target.field));
        }
        // A field that may be absent must then count as zero, not as what an earlier item of a list left.
        for branch in body.iter().flat_map(Node::branches) {
            branch.each_in_struct(&mut |node| {
                if let Some(register @ 1..) = node.field().map(|field| self.register(field)) {
                    block.push(PlanStep::Clear { register });
                }
            });
        }
        body.iter().for_each(|node| self.add(node, block));
        if target.wanted {
            block.push(PlanStep::Leave(target.field));
        }
    }

    fn list(&self, target: Target, count: Count<u8>, item: &Node, block: &mut Block) {
        let body = self.block(std::slice::from_ref(item));
        match body[..] {
            [PlanStep::Skip(size)] if !target.wanted => block.push(PlanStep::SkipItems { count, size }),
            _ => match skip_packed_items(count, &body).filter(|_| !target.wanted) {
                Some(step) => block.push(step),
                None => block.nest(|body| PlanStep::List { count, body, target }, body),
            },
        }
    }

    /// A test for each value, then the default case, then the others; each case ends with a jump past the rest.
    fn switch(&self, register: u8, cases: &[Case], block: &mut Block) {
        let default = cases.iter().find(|case| case.values.is_empty());
        let named = || cases.iter().filter(|case| !case.values.is_empty());
        let mut bodies = vec![default.map_or_else(Vec::new, |case| self.block(&case.body))];
        bodies.extend(named().map(|case| self.block(&case.body)));
        let tests: usize = named().map(|case| case.values.len()).sum();
        let end = tests + bodies.iter().map(|body| body.len() + 1).sum::<usize>();

        let mut steps = Vec::with_capacity(end);
        let mut start = tests;
        for (case, earlier) in named().zip(&bodies) {
            start += earlier.len() + 1;
            for &value in &case.values {
                steps.push(PlanStep::JumpIfEqual { register, value, over: (start - steps.len() - 1) as u32 });
            }
        }
        for body in bodies {
            steps.extend(body);
            steps.push(PlanStep::Jump { over: (end - steps.len() - 1) as u32 });
        }
        block.steps.extend(steps);
        block.mergeable_from = block.steps.len();
    }

    fn target(&self, field: FieldId) -> Target {
        Target { field, wanted: (self.wanted)(&self.fields[field.index()]) }
    }

    fn register(&self, field: FieldId) -> u8 {
        self.fields[field.index()].register
    }

    fn count(&self, count: Count<FieldId>) -> Count<u8> {
        match count {
            Count::Prefixed { bits } => Count::Prefixed { bits },
            Count::Fixed(count) => Count::Fixed(count),
            Count::Field { of, less } => Count::Field { of: self.register(of), less },
            Count::Runs(total) => Count::Runs(self.register(total)),
            Count::Rest => Count::Rest,
        }
    }
}
