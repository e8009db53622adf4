//! Action Language: the examples, their seeded bugs, and random models against the definitions and NuSMV.

use crate::actions::{Action, Model, State, TESTS};
use crate::reference::each_case;
use crate::reference::generate::{below, pick};
use crate::support::{flowexpr, nusmv, with_files};
use flowexpr::{Decision, Fault, Limits, Loader, Spec, Verdict};
use quickcheck::Gen;

fn decisions(text: &str) -> Vec<Decision> {
    let spec = Loader::new().parse_model(text).unwrap_or_else(|error| panic!("{error}"));
    spec.checks().iter().map(|check| check.decide(Limits::default())).collect()
}

fn verdicts(text: &str) -> Vec<Verdict> {
    decisions(text).iter().map(|decision| decision.verdict).collect()
}

fn example(name: &str) -> String {
    std::fs::read_to_string(format!("examples/{name}.al")).unwrap()
}

#[test]
fn each_example_holds_and_fails_with_a_seeded_bug() {
    let bugs = [
        ("producer_consumer", "count < size and", "count <= size and"),
        ("producer_consumer_modular", "consumed' = consumed + 1", "consumed' = count"),
        ("bakery", "mine' = theirs + 1", "mine' = theirs"),
        ("ticket", "number <= served", "number <= served + 1"),
        (
            "readers_writers",
            "and reading = 0 and busy'",
            "and reading <= 100 and reading != 1 and busy'",
        ),
        ("alarm", "Shut -> On", "Shut -> On, 2"),
        ("heater", "@T(temp >= low)", "@T(temp > low)"),
    ];
    for (name, right, wrong) in bugs {
        assert!(
            verdicts(&example(name)).iter().all(|verdict| *verdict == Verdict::Holds),
            "{name}"
        );
        assert!(
            decisions(&example(name).replace(right, wrong))
                .iter()
                .any(|decision| decision.witness.is_some()),
            "{name}"
        );
    }
}

#[test]
fn the_arbiter_has_its_published_response_times() {
    let held = |first, others| {
        let spec = Loader::new()
            .define("first", first)
            .define("others", others)
            .load("examples/arbiter.al")
            .unwrap();
        Vec::from_iter(spec.checks().iter().map(|check| check.decide(Limits::default()).verdict))
    };
    assert_eq!([held(5, 10), held(4, 9)], [[Verdict::Holds; 5], [Verdict::Fails; 5]]);
    // The longest wait is one cycle short of the response time, and `slen` is one less again.
    let spec = Spec::load("examples/arbiter.al").unwrap();
    for (cell, cycles) in [("c1", 5), ("c4", 10)] {
        let waits = spec
            .measure(None, &format!("[[{cell}.req && !{cell}.ack]]"))
            .unwrap()
            .lengths(Limits::default())
            .unwrap()
            .unwrap();
        assert_eq!((waits.shortest, waits.longest), (0, Some(cycles - 2)));
    }
}

/// The example of J. Fleuriot's lecture on LTL model checking.
#[test]
fn the_three_states_of_the_lecture() {
    let model = |p| {
        format!(
            "module m enum st {{0, 1, 2}}; initial: st = 0; let p = {p};
        m: st = 0 and st' > 0 | st = 1 and st' = 0 | st = 2 and st' = 2; spec: always p endmodule"
        )
    };
    let witness = decisions(&model("st = 0 or st = 1")).remove(0).witness.unwrap();
    assert_eq!(
        Vec::from_iter(
            witness.timeline.unwrap().moments.iter().map(|moment| moment.values[0].as_str())
        ),
        ["0", "2"]
    );
    assert_eq!(verdicts(&model("true")), [Verdict::Holds]);
}

#[test]
fn a_name_means_what_it_does_where_it_is_written() {
    let models = [
        "module m let hit = false; m: cell; module cell boolean hit = false; cell: hit'; spec: always !hit endmodule endmodule",
        "module cell(go) boolean hit = false; let ready = false; cell: go and hit' endmodule
         module m let ready = true; module c = cell(ready); m: c; spec: always !c.hit endmodule",
        "module m enum id {0, 1}; initial: id = 0; module c = cell(1); m: c; spec: always !hit;
           module cell(id) boolean hit = false; cell: id = 1 and hit' endmodule endmodule",
        "module cell(left) integer v = 0; cell: v' = left + 1 endmodule
         module m module a = cell(b.v), b = cell(a.v); m: a | b; spec: always a.v < 3 endmodule",
    ];
    models.iter().for_each(|model| assert_eq!(verdicts(model), [Verdict::Fails], "{model}"));
}

#[test]
fn a_statechart_stutters_only_where_no_arc_applies() {
    let model =
        "module m input boolean go; statechart m A { a, b, c, d { X { x, y } & Y { v, w } } }
        t1: a -> b; t2: b -> c when @T(go); t3: x -> y; t4: v -> w; endstatechart
        spec: AX A.b; spec: AG EF A = c; spec: AG EX true endmodule";
    assert_eq!(verdicts(model), [Verdict::Holds; 3]);
}

#[test]
fn what_can_be_reached_is_decided_with_no_end_of_states() {
    let model =
        "module m integer x = 0; m: x' = x + 2; spec: EF x = 1000000; spec: EF x = 7 endmodule";
    assert_eq!(verdicts(model), [Verdict::Holds, Verdict::Fails]);
}

#[test]
fn a_long_counterexample_is_folded() {
    let witness = decisions(
        "module m integer x = 0; up: x' = x + 3; spec: invariant(x < 3000000000000) endmodule",
    )
    .remove(0)
    .witness
    .unwrap();
    assert_eq!(witness.word.len(), 1_000_000_000_000);
    assert_eq!(witness.timeline.unwrap().moments.last().unwrap().values, ["3000000000000"]);
}

#[test]
fn a_path_may_end_in_a_deadlock() {
    let model =
        |spec| format!("module m integer x = 0; up: x < 2 and x' = x + 1; spec: {spec} endmodule");
    for spec in [
        "AF x = 2",
        "EF AX false",
        "EG x <= 2",
        "A[x < 2 U x = 2]",
        "EU(true, x = 1)",
        "x < 1 AU x = 1",
        "AF[2,2] x = 2",
        "AG (x = 2 => EF previous x = 1)",
    ] {
        assert_eq!(verdicts(&model(spec)), [Verdict::Holds], "{spec}");
    }
    for spec in ["AG EX true", "eventually(x = 3)", "always eventually x = 0"] {
        assert_eq!(
            decisions(&model(spec))[0].witness.as_ref().unwrap().fault,
            Fault::FalseOfDeadEnd,
            "{spec}"
        );
    }
}

#[test]
fn what_has_no_end_of_states_is_never_proved_by_listing() {
    let model = "module m parameterized integer n; integer x = 0; restrict: n >= 0; m: x < n and x' = x + 1 | x = n and x' = x;
        spec: AG EF x < 100000; spec: eventually x = n; spec: invariant(x < 100000) endmodule";
    assert!(matches!(
        verdicts(model)[..],
        [Verdict::Unknown(_), Verdict::Unknown(_), Verdict::Fails]
    ));
}

#[test]
fn a_finite_model_is_a_flow() {
    let buffer = b"module buffer parameterized integer size; integer n = 0; put: n < size and n' = n + 1; get: n > 0 and n' = n - 1; buffer: put | get; endmodule";
    let claims = b"m = import \"buffer.al\"\ncheck m == prefix((put get)*||{2})\ncheck not m <= prefix((put get)*)\ncheck m deadlock-free";
    let check = |definition| {
        with_files(
            &[("buffer.al", buffer), ("claims.flow", claims)],
            &["check", "claims.flow", "-D", definition],
        )
    };
    assert_eq!([check("size=2").status, check("size=3").status], [0, 1]);
    assert!(check("size=0").out.contains("fails: m deadlock-free"));
    assert!(
        with_files(&[("buffer.al", buffer)], &["subset", "buffer.al", "_*"])
            .err
            .contains("too many states")
    );
    assert_eq!(flowexpr(&["subset", "t1 \"t4+t6\" t3", "examples/alarm.al"], "").status, 0);
}

#[test]
fn mistakes_are_refused() {
    let cases = [
        ("m: x > 0 & x' = 0", "compose whole actions"),
        ("m: x > 0 and (x' = 0 | b')", "compose whole actions"),
        ("m: x = 0 | x = 1 and b'", "compose whole actions"),
        ("m: cout' = 1; integer count", "did you mean `count`"),
        ("m: e' = of", "on, off"),
        ("m: b' = x", "expected a Boolean"),
        ("m: x' = x * x", "not linear"),
        ("m: n' = 1", "never changes"),
        ("m: eventually b'", "only in a `spec`"),
        ("m: m | m", "part of itself"),
        ("one: b'; two: !b'", "how its actions compose"),
        ("m: b'; spec: always b'", "only in an action"),
        ("m: b'; spec: always x", "not a Boolean"),
        ("m: b'; initial: x > 1; restrict: x < 2", "no state meets"),
        ("m: b'; boolean x", "declared twice"),
        ("m: k; module k imported integer x; k: x' = 1 endmodule", "another module"),
        ("m: k; module k imported integer z; k: z > 0 endmodule", "no module exports"),
        ("m: k; module k shared boolean x; k: x' endmodule", "another type"),
        ("m: b' = b and x > 0", "reads two ways"),
        ("m: b'; module k boolean z; k: z'; spec: always z endmodule", "no model has an instance"),
        ("m: k endmodule module k k: x' = 1", "`shared` or `imported`"),
        ("m: b' endmodule const x = 1; module k k: true", "a const too"),
        ("m: x' = 2x", "2 * x"),
        ("m: k() | k(); spec: always z; module k boolean z; k: z' endmodule", "k.1.z"),
    ];
    for (items, cause) in cases {
        let text = format!(
            "module m integer x; boolean b; enum e {{on, off}}; parameterized integer n; {items} endmodule"
        );
        let error =
            Loader::new().parse_model(&text).err().unwrap_or_else(|| panic!("{items}")).to_string();
        assert!(error.contains(cause), "{items}: {error}");
    }
}

fn path_of(decision: &Decision) -> Vec<State> {
    let value = |text: &String| {
        text.parse().unwrap_or(
            ["false", "true", "low", "mid", "high"]
                .iter()
                .position(|own| own == text)
                .map_or(0, |at| [0, 1, 0, 1, 2][at]),
        )
    };
    let moments = decision
        .witness
        .iter()
        .flat_map(|witness| &witness.timeline)
        .flat_map(|timeline| &timeline.moments);
    moments.take(25).map(|moment| std::array::from_fn(|at| value(&moment.values[at]))).collect()
}

#[test]
fn random_models_take_the_steps_of_the_definitions() {
    let (mut unknown, mut all) = (0, 0);
    each_case(60, |g| {
        let model = Model { action: Action::random(g, 2, true), is_finite: below(g, 3) > 0 };
        let (graph, [one, other]) = (model.graph(108), [pick(g, &TESTS), pick(g, &TESTS)]);
        let specs = [
            format!("invariant({} or {})", one.0, other.0),
            format!("AG ({} => AX {})", one.0, other.0),
            "AG EX true".into(),
        ];
        let is_broken = |spec: usize, (state, after): &(State, Vec<State>)| match spec {
            0 => !one.2(state, state) && !other.2(state, state),
            1 => one.2(state, state) && after.iter().any(|next| !other.2(next, next)),
            _ => after.is_empty(),
        };
        let text = model.text(&specs);
        for (spec, decision) in decisions(&text).iter().enumerate() {
            let (path, is_found) =
                (path_of(decision), graph.iter().any(|node| is_broken(spec, node)));
            assert!(
                path.iter().take(1).all(|first| Model::FIRST.contains(first))
                    && path.windows(2).all(|step| model.after(&step[0]).contains(&step[1])),
                "{text}"
            );
            match decision.verdict {
                Verdict::Holds => assert!(!is_found, "{spec} of {text}"),
                Verdict::Fails => assert!(is_found || !model.is_finite, "{spec} of {text}"),
                Verdict::Unknown(_) => assert!(!is_found && !model.is_finite, "{spec} of {text}"),
            }
            (unknown, all) =
                (unknown + usize::from(matches!(decision.verdict, Verdict::Unknown(_))), all + 1);
        }
    });
    assert!(100 * unknown <= all, "{unknown} of {all}");
}

/// In our syntax, and in NuSMV's.
fn formula(g: &mut Gen, size: usize, is_branching: bool) -> [String; 2] {
    if size == 0 {
        let test = below(g, TESTS.len());
        return [format!("({})", TESTS[test].0), format!("t{test}")];
    }
    let (left, path) = (below(g, size), pick(g, &["A", "E"]));
    let ([a, b], [c, d]) =
        (formula(g, left, is_branching), formula(g, size - 1 - left, is_branching));
    let prefixes = [
        ("always", "G"),
        ("eventually", "F"),
        ("next", "X"),
        ("once", "O"),
        ("previous", "Y"),
        ("always", "G"),
    ];
    match (below(g, 6), is_branching, pick(g, &prefixes), pick(g, &["G", "F", "X"])) {
        (0, ..) => [format!("(!{a} and {c})"), format!("(!{b} & {d})")],
        (1, ..) => [format!("({a} => {c})"), format!("({b} -> {d})")],
        (2, true, ..) => [format!("{path}[{a} U {c}]"), format!("{path}[{b} U {d}]")],
        (2, ..) => [format!("({a} until {c})"), format!("({b} U {d})")],
        (_, true, _, operator) => {
            [format!("({path}{operator} {c})"), format!("({path}{operator} {d})")]
        }
        (_, _, (ours, theirs), _) => [format!("({ours} {c})"), format!("({theirs} {d})")],
    }
}

#[test]
#[ignore = "needs NuSMV"]
fn random_models_agree_with_nusmv() {
    let (mut models, mut ours) = (Vec::new(), Vec::new());
    each_case(300, |g| {
        let model = Model { action: Action::random(g, 2, true), is_finite: true };
        let graph = model.graph(usize::MAX);
        // NuSMV has no meaning for a path that ends.
        if graph.iter().any(|node| node.1.is_empty()) {
            return;
        }
        let numbers = |is_in: &dyn Fn(&State) -> bool| {
            Vec::from_iter(
                (0..graph.len()).filter(|&at| is_in(&graph[at].0)).map(|at| at.to_string()),
            )
            .join(", ")
        };
        let steps = graph
            .iter()
            .enumerate()
            .map(|(at, node)| format!("s = {at} : {{{}}}; ", numbers(&|to| node.1.contains(to))));
        let tests = TESTS.iter().enumerate().map(|(at, test)| {
            format!(
                "t{at} := s in {{{}}};\n",
                [numbers(&|state| test.2(state, state)), "-1".into()]
                    .join(", ")
                    .trim_start_matches(", ")
            )
        });
        let formulas = Vec::from_iter((0..12).map(|at| formula(g, 2 + at % 6, at < 6)));
        let specs = formulas.iter().enumerate().map(|(at, formula)| {
            format!("{} {}\n", if at < 6 { "SPEC" } else { "LTLSPEC" }, formula[1])
        });
        let (steps, tests, specs, last) = (
            String::from_iter(steps),
            String::from_iter(tests),
            String::from_iter(specs),
            graph.len() - 1,
        );
        models.push(format!("MODULE main\nVAR s : 0..{last};\nASSIGN init(s) := {{0, 1}}; next(s) := case {steps}esac;\nDEFINE {tests}{specs}"));
        ours.push(model.text(&Vec::from_iter(formulas.iter().map(|formula| formula[0].clone()))));
    });
    assert!(models.len() > 100);
    for (theirs, text) in nusmv(&models).iter().zip(ours) {
        assert_eq!(
            Vec::from_iter(
                verdicts(&text).iter().map(|verdict| format!("{verdict:?}").to_lowercase())
            )
            .join(", "),
            *theirs,
            "{text}"
        );
    }
}
