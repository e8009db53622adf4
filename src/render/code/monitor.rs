//! Properties as a monitor in C or Rust: their gates as data, their inputs as code, and an engine.

use rust_decimal::Decimal;

use super::text::{Identifiers, c_string, filled, remark, rows};
use crate::base::{Budget, Diagnostic, EventSet, Limits, OrderedMap, OrderedSet, joined};
use crate::logic::runtime::engine::Engine;
use crate::logic::runtime::gate::{Direction, Gate, Window, Wire};
use crate::logic::{Circuit, Input, Ordinal, Other, Quantity, Sum, Test};
use crate::spec::Property;
use crate::syntax::ast::Comparison;

const RUNTIME: [(&str, &str); 5] = [
    ("engine", include_str!("../../logic/runtime/engine.rs")),
    ("gate", include_str!("../../logic/runtime/gate.rs")),
    ("signal", include_str!("../../logic/runtime/signal.rs")),
    ("update", include_str!("../../logic/runtime/update.rs")),
    ("window", include_str!("../../logic/runtime/window.rs")),
];

/// The source of a monitor that has no dependencies, and reports each violation as
/// [`Monitor`](crate::Monitor) does.
///
/// ```
/// let spec = flowexpr::Spec::parse("property cool = always (heat < 90)")?;
/// let code = flowexpr::MonitorCode::new(spec.properties(), Default::default())?;
/// assert!(code.to_c().contains("double of_heat;"));
/// # Ok::<(), flowexpr::Diagnostic>(())
/// ```
pub struct MonitorCode {
    names: Vec<String>,
    roots: Vec<(Wire, bool)>,
    engine: Engine,
    inputs: Vec<Input>,
    /// The nanoseconds of a number with no unit.
    unit: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Flag,
    Number,
    Text,
}

/// Writes the inputs, in the syntax that C and Rust share.
struct Sensing {
    string: fn(&str) -> String,
    unit: u64,
    texts: OrderedSet<Quantity>,
    identifiers: Identifiers,
    members: OrderedMap<(String, Kind), String>,
    /// Each with its condition.
    sets: OrderedMap<EventSet, String>,
    /// A set, the set that is counted or else -1, and an offset.
    recalls: OrderedSet<[i64; 3]>,
}

impl Sensing {
    fn member(&mut self, name: &str, kind: Kind) -> String {
        let fresh = || self.identifiers.fresh(if kind == Kind::Flag { "is" } else { "of" }, name);
        format!("step.{}", self.members.entry((name.into(), kind)).or_insert_with(fresh))
    }

    fn set(&mut self, events: &EventSet) -> usize {
        let members = Vec::from_iter(
            events.listed().iter().map(|event| self.member(event.as_str(), Kind::Flag)),
        );
        let any = if members.is_empty() { "false".into() } else { members.join(" || ") };
        self.sets
            .insert_full(
                events.clone(),
                if events.is_complement() { format!("!({any})") } else { any },
            )
            .0
    }

    fn number(&mut self, quantity: &Quantity) -> String {
        let sets = Vec::from_iter(quantity.event_sets().map(|events| self.set(events) as i64));
        match quantity {
            Quantity::Count(_) => format!("count[{}]", sets[0]),
            Quantity::Occurrence(_, Ordinal::Nth(offset) | Ordinal::Counted(_, offset)) => {
                format!(
                    "since[{}]",
                    self.recalls
                        .insert_full([sets[0], sets.get(1).map_or(-1, |&set| set), *offset])
                        .0
                )
            }
            field => self.member(&field.to_string(), Kind::Number),
        }
    }

    /// A value that is missing is NaN, which fails every comparison here. Times are taken from the
    /// present, where a double still has their nanoseconds.
    fn linear(&mut self, sum: &Sum, comparison: Comparison) -> String {
        let is_of_times = sum.terms.iter().any(|term| term.0.is_occurrence());
        let unit = Decimal::from(if is_of_times { self.unit } else { 1 });
        let (mut terms, mut present) = (Vec::new(), Decimal::ZERO);
        for (quantity, factor) in &sum.terms {
            let factor =
                if quantity.is_occurrence() { *factor } else { factor.saturating_mul(unit) };
            present = present.saturating_add(if quantity.is_occurrence() {
                factor
            } else {
                Decimal::ZERO
            });
            terms.push(format!("{} * {}", double(factor), self.number(quantity)));
        }
        terms.extend((!present.is_zero()).then(|| format!("{} * now", double(present))));
        terms.push(double(
            sum.number.saturating_mul(unit).saturating_add(sum.nanoseconds.unwrap_or_default()),
        ));
        let total = terms.join(" + ");
        let signs =
            [("<", -1), ("==", 0), (">", 1)].into_iter().filter(|sign| comparison.holds(sign.1, 0));
        joined(signs.map(|(sign, _)| format!("{total} {sign} 0.0")), " || ")
    }

    fn condition(&mut self, input: &Input) -> String {
        let test = match input {
            Input::Events(events) => return format!("hit[{}]", self.set(events)),
            Input::Test(test) => &**test,
        };
        let (field, other, is_equal) = match test {
            Test::Linear(sum, comparison) => return self.linear(sum, *comparison),
            Test::Match(field, other, is_equal) => (field, other, *is_equal),
        };
        let other = match other {
            Other::Flag(flag) => {
                return format!("{} == {}.0", self.number(field), u8::from(*flag == is_equal));
            }
            Other::Field(other) if !self.texts.contains(field) && !self.texts.contains(other) => {
                let terms =
                    vec![(field.clone(), Decimal::ONE), (other.clone(), Decimal::NEGATIVE_ONE)];
                return self.linear(
                    &Sum { terms, ..Sum::default() },
                    if is_equal { Comparison::Equal } else { Comparison::Unequal },
                );
            }
            Other::Field(other) => self.member(&other.to_string(), Kind::Text),
            Other::Text(text) => (self.string)(text),
        };
        let field = self.member(&field.to_string(), Kind::Text);
        let present = [&field, &other].map(|text| format!("!same({text}, \"\") && "));
        let guard = if other == "\"\"" { String::new() } else { present.concat() };
        format!("{guard}{}same({field}, {other})", if is_equal { "" } else { "!" })
    }
}

fn double(number: Decimal) -> String {
    if number.scale() == 0 { format!("{number}.0") } else { number.to_string() }
}

/// How one language writes the pieces.
struct Language {
    template: &'static str,
    string: fn(&str) -> String,
    member: fn(&str, Kind) -> String,
    /// Opens and closes the values of a tuple or an array.
    brackets: [[&'static str; 2]; 2],
}

impl MonitorCode {
    /// # Errors
    ///
    /// If a property quantifies over occurrences, or the automaton of a `dc{ }` is too large.
    pub fn new(properties: &[Property], limits: Limits) -> Result<Self, Diagnostic> {
        let (mut circuit, mut roots, mut budget) =
            (Circuit::default(), Vec::new(), Budget::new(limits));
        for property @ Property { formula, rules, .. } in properties {
            if rules.is_some() {
                return Err(Diagnostic::new(format!("`{}` is about all the occurrences of a trace, which only `monitor` and the library follow", property.name()))
                    .help("an assertion can be exported: `when done assert @(done, -1) <= @(start, count(done)) + 5s`"));
            }
            let body = formula.under_always();
            roots.push((circuit.add(body.unwrap_or(formula), &mut budget)?.0, body.is_some()));
        }
        let tick = properties.first().and_then(|first| first.context.tick.as_ref());
        Ok(Self {
            names: properties.iter().map(|each| each.name().into()).collect(),
            engine: Engine::new(Vec::from_iter(circuit.gates), &roots),
            inputs: Vec::from_iter(circuit.inputs),
            unit: tick.map_or(1_000_000_000, |tick| tick.nanoseconds),
            roots,
        })
    }

    /// One C99 file.
    pub fn to_c(&self) -> String {
        let mut tables = String::new();
        let gates = self.engine.gates.iter().enumerate().map(|(number, gate)| {
            let (kind, window) = match gate {
                Gate::True => ("TRUTH", None),
                Gate::Input(_) => ("INPUT", None),
                Gate::And(..) => ("AND", None),
                Gate::Chain(direction, ..) => {
                    (if *direction == Direction::Past { "SINCE" } else { "UNTIL" }, None)
                }
                Gate::Within(direction, _, window) => (
                    if *direction == Direction::Past { "ONCE" } else { "EVENTUALLY" },
                    Some(*window),
                ),
                Gate::Table(..) => ("TABLE", None),
            };
            let (operands, table) = match gate {
                Gate::Input(input) => (vec![*input as u32], "NULL".into()),
                Gate::Table(wires, entries) => {
                    let numbers = wires.iter().map(|wire| wire.0).chain(entries.iter().copied());
                    tables += &format!(
                        "static const uint32_t table_{number}[] = {{{}}};\n",
                        rows(numbers)
                    );
                    (vec![wires.len() as u32], format!("table_{number}"))
                }
                _ => (gate.operands().iter().map(|wire| wire.0).collect(), "NULL".into()),
            };
            let ([left, right], Window { near, far, is_timed }) = (
                [0, 1].map(|at| operands.get(at).map_or(0, |&wire| wire)),
                window.unwrap_or(Window::steps(0, 0)),
            );
            format!(
                "    {{{kind}, {left}, {right}, {near}, {far}, {is_timed}, {}, {table}}},\n",
                self.engine.horizon(number)
            )
        });
        let gates = gates.collect();
        let member = |name: &str, kind| match kind {
            Kind::Flag => format!("bool {name};"),
            Kind::Number => format!("double {name};"),
            Kind::Text => format!("const char *{name};"),
        };
        let language = Language {
            template: include_str!("monitor.c.in"),
            string: c_string,
            member,
            brackets: [["{", "}"]; 2],
        };
        self.write(
            &language,
            vec![
                ("gates", gates),
                ("tables", tables),
                ("gate_count", self.engine.gates.len().to_string()),
            ],
        )
    }

    /// One Rust module, for the edition of 2021 or later.
    pub fn to_rust(&self) -> String {
        let gates = self.engine.gates.iter().map(|gate| match gate {
            Gate::Table(wires, entries) => {
                format!("            Table(vec!{wires:?}, vec![{}]),\n", rows(entries))
            }
            gate => format!("            {gate:?},\n"),
        });
        let runtime =
            RUNTIME.map(|(name, source)| format!("pub mod {name} {{\n{source}}}\n")).join("\n");
        let member = |name: &str, kind| match kind {
            Kind::Flag => format!("pub {name}: bool,"),
            Kind::Number => format!("pub {name}: f64,"),
            Kind::Text => format!("pub {name}: &'a str,"),
        };
        let language = Language {
            template: include_str!("monitor.rs.in"),
            string: |text| format!("{text:?}"),
            member,
            brackets: [["(", ")"], ["[", "]"]],
        };
        self.write(&language, vec![("gates", gates.collect()), ("runtime", runtime)])
    }

    fn write(&self, language: &Language, mut fillings: Vec<(&str, String)>) -> String {
        let texts = self.inputs.iter().filter_map(|input| match input {
            Input::Test(test) => {
                if let Test::Match(field, Other::Text(_), _) = &**test {
                    Some(field.clone())
                } else {
                    None
                }
            }
            Input::Events(_) => None,
        });
        let (identifiers, members, sets, recalls) = Default::default();
        let mut sensing = Sensing {
            string: language.string,
            unit: self.unit,
            texts: texts.collect(),
            identifiers,
            members,
            sets,
            recalls,
        };
        let inputs = Vec::from_iter(self.inputs.iter().map(|input| sensing.condition(input)));
        let assigned = |array: &str, values: &mut dyn Iterator<Item = &String>| {
            values
                .enumerate()
                .map(|(at, value)| format!("    {array}[{at}] = {value};\n"))
                .collect()
        };
        let members = sensing.members.iter().map(|((text, kind), name)| {
            format!("    {} // {}\n", (language.member)(name, *kind), remark(text))
        });
        let [[open, close], [open_array, close_array]] = language.brackets;
        let roots = self.roots.iter().zip(&self.names).map(|((root, is_always), name)| {
            format!("    {open}{}, {}, {is_always}{close},\n", (language.string)(name), root.0)
        });
        let recalls = sensing
            .recalls
            .iter()
            .map(|recall| format!("    {open_array}{}{close_array},\n", joined(recall, ", ")));
        fillings.extend([
            ("title", joined(self.names.iter().map(|name| remark(name)), ", ")),
            (
                "name",
                Identifiers::default()
                    .fresh("fx", if let [only] = &self.names[..] { only } else { "" }),
            ),
            ("unit", self.unit.to_string()),
            ("members", members.collect()),
            ("properties", roots.collect()),
            ("property_count", self.names.len().to_string()),
            ("recalls", recalls.collect()),
            ("recall_count", sensing.recalls.len().to_string()),
            ("hits", assigned("hit", &mut sensing.sets.values())),
            ("set_count", sensing.sets.len().to_string()),
            ("inputs", assigned("input", &mut inputs.iter())),
            ("input_count", inputs.len().to_string()),
        ]);
        filled(language.template, &fillings)
    }
}
