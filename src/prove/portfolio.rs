//! Which method is tried when.
//!
//! No one can tell in advance which method will settle a claim, so they take turns. Each gets the
//! same work in a round, and several times as much in the next. One that cannot apply drops out.
//! Work is counted, not timed, so a claim gets the same answer and witness on every run.

use super::decision::Method;
use super::finding::{Attempt, Finding};
use super::methods;
use super::question::{Ending, Question, Relation};
use crate::base::{Budget, Limit, Limits, Progress, Word};
use crate::flow::{Effort, Flow, Kind};
use crate::logic::Invariant;

/// Enough for the plain search to settle most claims that people write, in a few milliseconds.
const GLANCE: u64 = 40_000;
const FIRST_ROUND: u64 = 2_100_000;
const GROWTH: u64 = 6;
/// What the plain search gets to better a witness that may not be shortest.
const POLISH: u64 = 2_000_000;

/// The order for questions about words. Those that only read structure come first.
pub(super) const FOR_WORDS: [Method; 9] = [
    Method::Laws,
    Method::Projection,
    Method::Counters,
    Method::Intervals,
    Method::Directed,
    Method::StubbornSets,
    Method::Antichains,
    Method::FewCopies,
    Method::Search,
];

/// One method, set to one question.
pub(super) struct Task<'a> {
    pub method: Method,
    /// Which of the claim's questions it answers; `None` for all at once.
    pub question: Option<usize>,
    pub attempt: Box<dyn Fn(&mut Effort) -> Attempt + 'a>,
}

impl<'a> Task<'a> {
    fn whole(method: Method, attempt: impl Fn(&mut Effort) -> Attempt + 'a) -> Self {
        Self { method, question: None, attempt: Box::new(attempt) }
    }
}

pub(super) struct Conclusion {
    pub finding: Attempt,
    pub methods: Vec<Method>,
    pub explored: usize,
    pub cleared: Option<u64>,
    pub cleared_copies: Option<u64>,
    pub reasons: Vec<String>,
}

/// What a claim is decided with.
pub(super) struct Prover {
    pub limits: Limits,
    progress: Progress,
    /// With a timeout that was asked for, no method gives up before it.
    pub is_patient: bool,
    /// Tests use one method alone, for a bounded time, to check it against the others.
    pub only: Option<Method>,
}

impl Prover {
    pub fn new(limits: Limits, progress: Progress) -> Self {
        Self {
            limits: limits.starting_now(),
            progress,
            is_patient: limits.timeout.is_some(),
            only: None,
        }
    }

    /// For this much work, or for any amount.
    pub fn budget(&self, work: Option<u64>) -> Budget {
        Effort::new(self.limits, self.progress.clone(), work.unwrap_or(u64::MAX)).budget()
    }

    pub fn glance(&self) -> Effort {
        Effort::new(self.limits, self.progress.clone(), GLANCE)
    }

    /// Whether an invariant shows that `word` is not a word of `flow`.
    pub fn lacks(&self, flow: &Flow, word: &Word) -> bool {
        let mut effort =
            Effort::new(self.limits, self.progress.clone(), last_round(Method::Counters));
        methods::counters::lacks(flow, word, &mut effort) == Ok(true)
    }

    /// Whether all of `questions` hold.
    pub fn words(&self, questions: &[Question]) -> Conclusion {
        let is_listed = |flow: &Flow| matches!(flow.unnamed().kind(), Kind::Automaton(_));
        let are_automata = questions.iter().all(|question| {
            question.relation == Relation::Within
                && is_listed(&question.left)
                && is_listed(&question.right)
        });
        let is_endless = questions.iter().any(|question| {
            question.left.facts().has_closure || question.right.facts().has_closure
        });
        let normal = is_endless.then(|| Question::in_normal_form(questions));
        let (as_written, questions) = (questions, normal.as_deref().unwrap_or(questions));
        let order: &[Method] =
            if are_automata && self.only.is_none() { &[Method::Antichains] } else { &FOR_WORDS };
        let mut tasks = Vec::new();
        for &method in order {
            if let Method::Search | Method::FewCopies = method {
                tasks.push(Task::whole(method, move |effort| match method {
                    Method::Search => methods::search::words(questions, effort),
                    // It says how many copies it has covered, and the normal form has others.
                    _ => methods::few_copies::words(as_written, effort),
                }));
                continue;
            }
            for (index, question) in questions.iter().enumerate() {
                let attempt =
                    Box::new(move |effort: &mut Effort| attempt(method, question, effort));
                tasks.push(Task { method, question: Some(index), attempt });
            }
        }
        let mut flows = as_written.iter().flat_map(|question| [&question.left, &question.right]);
        if flows.any(|flow| flow.facts().has_misplaced_cycle) {
            tasks = vec![Task::whole(Method::Search, |_| Err(Limit::Cyclic))];
        }
        self.run(tasks, questions.len(), is_endless)
    }

    pub fn runs(&self, flow: &Flow, ending: Ending) -> Conclusion {
        let task = |method, attempt: fn(&Flow, Ending, &mut Effort) -> Attempt| {
            Task::whole(method, move |effort| attempt(flow, ending, effort))
        };
        let tasks = vec![
            task(Method::Laws, methods::laws::runs),
            task(Method::Projection, methods::projection::runs),
            task(Method::StubbornSets, methods::stubborn::runs),
            task(Method::Counters, methods::counters::runs),
            task(Method::Intervals, methods::intervals::runs),
            task(Method::FewCopies, methods::few_copies::runs),
            task(Method::Search, methods::search::runs),
        ];
        self.run(tasks, 1, flow.facts().has_closure)
    }

    /// For an invariant whose observer cannot be listed in advance.
    pub fn observed(&self, flow: &Flow, invariant: &Invariant) -> Conclusion {
        let search =
            |most, effort: &mut Effort| methods::search::observed(flow, invariant, most, effort);
        let has_closure = flow.facts().has_closure;
        let tasks = vec![
            Task::whole(Method::Counters, |effort| {
                methods::counters::observed(flow, invariant, effort)
            }),
            Task::whole(Method::FewCopies, |effort| {
                methods::few_copies::deepen(has_closure, effort, search)
            }),
            Task::whole(Method::Search, |effort| search(None, effort)),
        ];
        self.run(tasks, 1, has_closure || !invariant.sums.is_empty())
    }

    /// With `is_endless` there may be infinitely many states, and each method has only a few rounds.
    fn run(&self, mut tasks: Vec<Task>, questions: usize, is_endless: bool) -> Conclusion {
        tasks.retain(|task| self.only.is_none_or(|only| task.method == only));
        let account = Conclusion {
            finding: Err(Limit::Unbounded),
            methods: Vec::new(),
            explored: 0,
            cleared: None,
            cleared_copies: None,
            reasons: Vec::new(),
        };
        let mut rounds = Rounds { prover: self, is_open: vec![true; questions], account };
        let finding = rounds.run(&tasks, is_endless || self.only.is_some());
        if is_endless && rounds.account.reasons.is_empty() {
            let reason = "however large the counts grow, it comes down to finitely many states";
            rounds.account.reasons.push(reason.into());
        }
        Conclusion { finding, ..rounds.account }
    }
}

/// The work of a method's last round, where more might never help.
fn last_round(method: Method) -> u64 {
    match method {
        Method::Counters | Method::Laws | Method::Projection => FIRST_ROUND * GROWTH * GROWTH,
        Method::Search | Method::FewCopies => FIRST_ROUND * GROWTH,
        _ => FIRST_ROUND,
    }
}

fn attempt(method: Method, question: &Question, effort: &mut Effort) -> Attempt {
    match method {
        Method::Laws => methods::laws::words(question, effort, settle_operands),
        Method::Projection => methods::projection::words(question, effort, settle_part),
        Method::Intervals => methods::intervals::words(question, effort),
        Method::Counters => methods::counters::words(question, effort),
        Method::Directed => methods::directed::words(question, effort),
        Method::StubbornSets => methods::stubborn::words(question, effort),
        Method::Antichains => methods::antichains::words(question, effort),
        Method::Search
        | Method::FewCopies
        | Method::Matching
        | Method::Cycles
        | Method::Labelling => methods::search::words(std::slice::from_ref(question), effort),
    }
}

/// One round, for a smaller question that a method has made.
fn settle_part(question: &Question, effort: &mut Effort) -> Attempt {
    let share = effort.left / 5;
    let turns = [Method::Laws, Method::Counters, Method::Intervals, Method::Directed]
        .map(|method| (method, share));
    settle(question, effort, &[&[(Method::Search, GLANCE)], &turns[..]].concat())
}

/// Less than that, for one of the many pairs of operands that the laws try.
fn settle_operands(question: &Question, effort: &mut Effort) -> Attempt {
    let turns = [(Method::Search, effort.left / 16), (Method::Counters, effort.left)];
    settle(question, effort, &turns)
}

/// Gives each method its turn and its work, and the plain search what is left.
fn settle(question: &Question, effort: &mut Effort, turns: &[(Method, u64)]) -> Attempt {
    for &(method, work) in turns {
        match effort.at_most(work, |effort| attempt(method, question, effort)) {
            Ok(Some(found @ (Finding::Holds | Finding::Fails(_)))) => return Ok(found),
            Ok(_) | Err(Limit::Overflow) => {}
            Err(limit) => return Err(limit),
        }
    }
    attempt(Method::Search, question, effort)
}

struct Rounds<'a> {
    prover: &'a Prover,
    is_open: Vec<bool>,
    account: Conclusion,
}

impl Rounds<'_> {
    fn run(&mut self, tasks: &[Task], is_endless: bool) -> Attempt {
        let search = tasks.iter().find(|task| task.method == Method::Search);
        if let Some(search) = search
            && let Ok(finding) = self.attempt(search, GLANCE)
        {
            self.account.methods.push(Method::Search);
            return Ok(finding);
        }
        let mut waiting: Vec<&Task> = tasks.iter().collect();
        // Where the searches cannot end, they should not hold up a proof for long.
        let mut work = if is_endless { FIRST_ROUND / GROWTH } else { FIRST_ROUND };
        let mut last_limit = Limit::Unbounded;
        while !waiting.is_empty() {
            let is_last = (waiting.len() == 1 && !is_endless) || work > u64::MAX / GROWTH;
            for task in std::mem::take(&mut waiting) {
                if task.question.is_some_and(|question| !self.is_open[question]) {
                    continue;
                }
                match self.attempt(task, if is_last { u64::MAX } else { work }) {
                    Ok(Finding::NoUse) => {}
                    Ok(Finding::Holds) => {
                        self.account.methods.extend(
                            Some(task.method)
                                .filter(|method| !self.account.methods.contains(method)),
                        );
                        task.question
                            .into_iter()
                            .for_each(|question| self.is_open[question] = false);
                        if task.question.is_none() || !self.is_open.contains(&true) {
                            return Ok(Finding::Holds);
                        }
                    }
                    Ok(found) => return Ok(self.polished(found, task, search)),
                    Err(Limit::Unbounded) => {
                        let has_next_round = !is_endless
                            || self.prover.is_patient
                            || work
                                < if self.prover.only.is_some() {
                                    FIRST_ROUND
                                } else {
                                    last_round(task.method)
                                };
                        waiting.extend((has_next_round && !is_last).then_some(task));
                    }
                    Err(limit @ Limit::Time(_)) => return Err(limit),
                    Err(limit) => last_limit = limit,
                }
            }
            work = work.saturating_mul(GROWTH);
        }
        Err(last_limit)
    }

    fn polished(&mut self, found: Finding, finder: &Task, search: Option<&Task>) -> Finding {
        let has_rivals = finder.question.is_some()
            && self.is_open.iter().filter(|&&is_open| is_open).count() > 1;
        let found = if has_rivals { found.perhaps_not_shortest() } else { found };
        self.account.methods = vec![finder.method];
        let may_be_bettered = matches!(&found, Finding::Fails(found) if !found.is_shortest)
            && finder.method != Method::Search;
        match search.filter(|_| may_be_bettered).map(|search| self.attempt(search, POLISH)) {
            Some(Ok(Finding::Fails(better))) if better.is_shortest => {
                self.account.methods = vec![Method::Search];
                Finding::Fails(better)
            }
            _ => match found {
                // The search may have cleared everything shorter, without reaching this one.
                Finding::Fails(mut found) => {
                    found.is_shortest |=
                        self.account.cleared.is_some_and(|cleared| found.word.len() <= cleared + 1);
                    Finding::Fails(found)
                }
                other => other,
            },
        }
    }

    fn attempt(&mut self, task: &Task, work: u64) -> Attempt {
        self.prover.progress.begin(task.method.name());
        let mut effort = Effort::new(self.prover.limits, self.prover.progress.clone(), work);
        let finding = (task.attempt)(&mut effort);
        self.account.explored += effort.explored;
        self.account.cleared_copies = self.account.cleared_copies.max(effort.cleared_copies);
        if let Ok(Finding::Holds) = finding {
            self.account.reasons.append(&mut effort.reasons);
        }
        if task.method == Method::Search {
            self.account.cleared = self.account.cleared.max(effort.cleared);
        }
        finding
    }
}
