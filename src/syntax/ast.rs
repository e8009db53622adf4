//! The syntax tree.

use rust_decimal::Decimal;

use crate::base::Span;

#[derive(Clone, Debug)]
pub(crate) struct Spanned<T> {
    pub span: Span,
    pub value: T,
}

pub(crate) type Ident = Spanned<String>;
pub(crate) type Expr = Spanned<ExprKind>;
pub(crate) type Integer = Spanned<IntegerKind>;
pub(crate) type Formula = Spanned<FormulaKind>;
pub(crate) type Qddc = Spanned<QddcKind>;

#[derive(Debug)]
pub(crate) enum Statement {
    Flow(Definition<Expr>),
    /// `name = import "path"`
    ImportedFlow {
        name: Ident,
        path: Ident,
    },
    Const(Definition<Integer>),
    Fluent(Definition<Fluent>),
    Let(Definition<Formula>),
    Property(Definition<Formula>),
    /// `when e assert F`, named by its first two words
    Assertion(Definition<Formula>),
    Events(Vec<Name>),
    /// `event name = /regex/`, or `ignore /regex/`
    Pattern {
        event: Option<Name>,
        regex: Ident,
    },
    Tick {
        event: Name,
        nanoseconds: u64,
    },
    Check(Check),
    /// Of Action Language.
    Module(super::model_ast::Module),
}

#[derive(Debug)]
pub(crate) struct Definition<T> {
    pub name: Ident,
    pub parameters: Vec<Ident>,
    pub body: T,
}

#[derive(Debug)]
pub(crate) struct Fluent {
    pub on: Class,
    pub off: Class,
    pub initially: bool,
}

#[derive(Debug)]
pub(crate) struct Check {
    pub keyword: Span,
    /// All that follows the keyword, on one line and with no comments.
    pub text: String,
    pub is_negated: bool,
    pub left: Expr,
    pub claim: Claim,
}

#[derive(Debug)]
pub(crate) enum Claim {
    In(Expr),
    Subset(Expr),
    Equal(Expr),
    Refines(Expr),
    Never(Expr),
    DeadlockFree,
    CanFinish,
    Satisfies(Formula),
}

/// An event, flow, lock or fluent as written: `a`, `"Create Fine"`, `fork.(i+1)`.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub span: Span,
    pub head: String,
    pub is_quoted: bool,
    pub indices: Vec<Index>,
}

/// What follows a dot in a name.
#[derive(Clone, Debug)]
pub(crate) enum Index {
    /// The value of the parameter or const of this name, or else the text itself.
    Word(Ident),
    Computed(Integer),
    Any,
}

/// `[a b]`, `[^a b]`, `_`, or a single name.
#[derive(Clone, Debug)]
pub(crate) struct Class {
    pub span: Span,
    pub names: Vec<Name>,
    pub is_complement: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Empty,
    Event(Name),
    Class(Class),
    Reference {
        flow: String,
        arguments: Vec<Integer>,
    },
    Combine(Combinator, Vec<Expr>),
    Indexed(Combinator, Box<Range>, Box<Expr>),
    Repeat(Box<Expr>, Box<Count>),
    Copies(Box<Expr>, Box<Count>),
    Forever(Box<Expr>),
    Complement(Box<Expr>),
    Lock(Box<Resource>, Box<Expr>),
    Signal(Box<Resource>),
    Wait(Box<Resource>),
    Hide(Box<Expr>, Class),
    Only(Box<Expr>, Class),
    Rename(Box<Expr>, Vec<(Name, Name)>),
    Prefix(Box<Expr>),
    Runs(Box<Expr>),
    /// `import /pattern/`
    Regex(String),
    If(Box<Integer>, Box<Expr>, Option<Box<Expr>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combinator {
    Sequence,
    Union,
    Shuffle,
    Sync,
    Intersection,
    Difference,
}

/// The name of a lock or a semaphore.
#[derive(Clone, Debug)]
pub(crate) enum Resource {
    Named(Name),
    Numbered(Integer),
}

#[derive(Clone, Debug)]
pub(crate) enum Count {
    Any,
    AtLeastOne,
    Optional,
    Exactly(Integer),
    Below(Integer),
    AtMost(Integer),
    Above(Integer),
    AtLeast(Integer),
    Between(Integer, Integer),
}

/// `i in first..last`
#[derive(Clone, Debug)]
pub(crate) struct Range {
    pub variable: Ident,
    pub first: Integer,
    pub last: Integer,
}

/// Integer arithmetic, and the conditions of `if`.
#[derive(Clone, Debug)]
pub(crate) enum IntegerKind {
    Literal(i128),
    Variable(String),
    /// This and the next five stand only in formulas.
    Count(Class),
    /// `@(e, i)`
    Occurrence(Class, Box<Integer>),
    Fraction(Decimal),
    Nanoseconds(u64),
    Text(String),
    /// `field("a name")`
    Field(String),
    /// In a model, a formula on one side of `=`.
    Truth(Box<Formula>),
    Negate(Box<Integer>),
    Arithmetic(Arithmetic, Box<Integer>, Box<Integer>),
    Compare(Comparison, Box<Integer>, Box<Integer>),
    Not(Box<Integer>),
    And(Vec<Integer>),
    Or(Vec<Integer>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Comparison {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

impl Comparison {
    pub fn negated(self) -> Self {
        match self {
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::AtLeast => Self::Less,
            Self::Greater => Self::AtMost,
        }
    }

    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::AtLeast => left >= right,
            Self::Greater => left > right,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum FormulaKind {
    Constant(bool),
    /// An event, a fluent or a `let`.
    Atom(Name, Vec<Integer>),
    Class(Class),
    Compare(Comparison, Box<Integer>, Box<Integer>),
    Not(Box<Formula>),
    /// With one operand or two, as the operator takes.
    Temporal(Temporal, Option<Box<Bounds>>, Vec<Formula>),
    /// On all paths, or on some.
    Path(Quantifier, Box<Formula>),
    /// `dc{ … }`
    Duration(Box<Qddc>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Implies(Box<Formula>, Box<Formula>),
    Iff(Box<Formula>, Box<Formula>),
    Quantified(Quantifier, Box<Range>, Box<Formula>),
    /// `forall(i, F)`, or `forall(i in e, F)`, where `i` numbers occurrences.
    OverOccurrences(Quantifier, Ident, Option<Class>, Box<Formula>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Quantifier {
    All,
    Some,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Temporal {
    Always,
    Eventually,
    Next,
    Until,
    Unless,
    Release,
    Historically,
    Once,
    Previous,
    Since,
}

impl Temporal {
    pub fn is_past(self) -> bool {
        matches!(self, Self::Historically | Self::Once | Self::Previous | Self::Since)
    }
}

/// `[first, last]`; either may be left out.
#[derive(Clone, Debug)]
pub(crate) struct Bounds {
    pub span: Span,
    pub first: Option<Integer>,
    pub last: Option<Integer>,
}

/// True or false of a stretch of one or more steps.
#[derive(Clone, Debug)]
pub(crate) enum QddcKind {
    Constant(bool),
    /// `<P>`
    Point(Formula),
    /// `[[P]]`, or `[P]`
    Throughout(Formula, Reach),
    /// `scount P`, or `sdur P`; `slen` is `sdur true`.
    Count(Formula, Reach, Comparison, Integer),
    Not(Box<Qddc>),
    /// `<>D`
    Somewhere(Box<Qddc>),
    Chop(Vec<Qddc>),
    And(Vec<Qddc>),
    Or(Vec<Qddc>),
    Iff(Box<Qddc>, Box<Qddc>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reach {
    EveryStep,
    AllButLast,
}

impl Expr {
    pub fn children(&self) -> Vec<&Self> {
        use ExprKind::*;
        match &self.value {
            Empty | Event(_) | Class(_) | Reference { .. } | Signal(_) | Wait(_) | Regex(_) => {
                vec![]
            }
            Combine(_, parts) => parts.iter().collect(),
            If(_, then, otherwise) => {
                [Some(&**then), otherwise.as_deref()].into_iter().flatten().collect()
            }
            Indexed(_, _, child)
            | Repeat(child, _)
            | Copies(child, _)
            | Forever(child)
            | Complement(child)
            | Lock(_, child)
            | Hide(child, _)
            | Only(child, _)
            | Rename(child, _)
            | Prefix(child)
            | Runs(child) => vec![child],
        }
    }
}
