//! Exported monitors and observers, through the tools that they are for. `.ci/run` runs these.

use std::path::Path;
use std::process::Command;

use crate::reference::each_case;
use crate::reference::generate::{below, pick};
use crate::support::{command, finish, nusmv};
use crate::temporal::generate::{self, Menu};
use crate::temporal::{NAMES, PRELUDE, Step, findings};
use quickcheck::Gen;

fn output(command: &mut Command, input: &str) -> String {
    let run = finish(command, input.as_bytes());
    assert_eq!(run.status, 0, "{command:?}\n{}", run.err);
    run.out
}

fn export(folder: &Path, format: &str, file: &str) {
    output(&mut command(folder, &["export", "spec.flow", "--to", format, "-o", file]), "");
}

/// Exports `spec.flow` to C and to Rust, and compiles each with its driver.
fn compiled(folder: &Path, driver: &str) -> [Command; 2] {
    let c = [
        "cc",
        "-std=c99",
        "-Wall",
        "-Wextra",
        "-pedantic",
        "-Werror",
        "-fsanitize=address,undefined",
        "-fno-sanitize-recover",
    ];
    [("c", "c", &c[..]), ("rust", "rs", &["rustc", "--edition=2021", "-Dwarnings"])].map(
        |(language, ending, compiler)| {
            export(folder, language, &format!("exported.{ending}"));
            let main = format!("main.{ending}");
            std::fs::copy(format!("tests/drivers/{driver}.{ending}"), folder.join(&main)).unwrap();
            output(
                Command::new(compiler[0])
                    .args(&compiler[1..])
                    .args([&main, "-o", language])
                    .current_dir(folder),
                "",
            );
            Command::new(folder.join(language))
        },
    )
}

fn sorted(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines = Vec::from_iter(lines);
    lines.sort();
    lines
}

#[test]
#[ignore = "needs a C compiler"]
fn compiled_properties_agree_with_the_command() {
    let folder = tempfile::tempdir().unwrap();
    each_case(3, |g| {
        let menu = Menu { widest: pick(g, &[4, 4, 20]), ..Menu::ALL };
        let properties =
            (0..100).map(|at| format!("property p{at} = {}\n", generate::property(g, 6, menu)));
        std::fs::write(
            folder.path().join("spec.flow"),
            PRELUDE.to_owned() + &String::from_iter(properties),
        )
        .unwrap();
        let mut programs = compiled(folder.path(), "monitor");
        for _ in 0..25 {
            let row = |step: &Step| {
                format!(
                    "{} {}\n",
                    step.time,
                    step.is_true.map(|is| u8::from(is).to_string()).join(" ")
                )
            };
            let rows = String::from_iter(generate::trace(g, 120).iter().map(row));
            let table = format!("time a b c\n{rows}").replace(' ', ",");
            let results = finish(
                &mut command(&folder, &["monitor", "spec.flow", "--format", "csv", "--json"]),
                table.as_bytes(),
            );
            let expected =
                sorted(results.json().iter().map(
                    |result| match result["verdict"].as_str().unwrap() {
                        "violated" => format!(
                            "{} {} {}",
                            result["property"].as_str().unwrap(),
                            result["step"],
                            result["from"]
                        ),
                        verdict => format!("{} {verdict}", result["property"].as_str().unwrap()),
                    },
                ));
            for program in &mut programs {
                assert!(
                    sorted(output(program, &rows).lines().map(String::from)) == expected,
                    "{program:?}\n{table}"
                );
            }
        }
    });
}

#[test]
#[ignore = "needs a C compiler"]
fn compiled_comparisons_of_fields_and_odd_names() {
    let folder = tempfile::tempdir().unwrap();
    let spec = r#"property p = always (speed > 30.5 and state != "a\"*/ ??/" -> "für \\" or 2 * speed - limit <= 7)
                  property q = always (field("a b") == state or door == true)"#;
    std::fs::write(folder.path().join("spec.flow"), spec).unwrap();
    export(folder.path(), "c", "exported.c");
    export(folder.path(), "rust", "exported.rs");
    output(
        Command::new("cc")
            .args(["-std=c99", "-Wall", "-Werror", "-c", "exported.c"])
            .current_dir(&folder),
        "",
    );
    output(
        Command::new("rustc")
            .args(["--edition=2024", "-Dwarnings", "--crate-type=lib", "exported.rs"])
            .current_dir(&folder),
        "",
    );
}

#[test]
#[ignore = "needs a C compiler"]
fn compiled_flows_agree_with_the_command() {
    let folder = tempfile::tempdir().unwrap();
    let traces = crate::reference::all_words(&['a', 'b', 'c', 'x'], 6);
    let traces = String::from_iter(
        traces.iter().flat_map(|word| word.iter().flat_map(|&event| [event, ' ']).chain(['\n'])),
    );
    for flow in [
        "(a b)* || c{1,2}",
        "~(_* a a _*) c",
        "lock(k, a b) || lock(k, c a) || [^a b]?",
        "a wait(s) | b",
    ] {
        std::fs::write(folder.path().join("spec.flow"), format!("main = {flow}")).unwrap();
        let results = finish(
            &mut command(&folder, &["match", "spec.flow", "--lines", "--json"]),
            traces.as_bytes(),
        )
        .json();
        for mut program in compiled(folder.path(), "table") {
            assert!(
                output(&mut program, &traces)
                    .lines()
                    .eq(results.iter().map(|result| result["verdict"].as_str().unwrap())),
                "{flow}"
            );
        }
    }
}

/// A property, a trace, and the number of steps after which it is first violated. Its names are
/// events, or else flags.
fn observed(g: &mut Gen) -> (String, Vec<Step>, Option<u64>) {
    let property = generate::property(g, 4, Menu { durations: true, ..Menu::STEPS });
    let (mut steps, are_events) = (generate::trace(g, 10), below(g, 2) == 0);
    for step in steps.iter_mut().filter(|_| are_events) {
        let name = below(g, 4);
        step.is_true = [0, 1, 2].map(|own| own == name);
    }
    let first = findings(&property, &steps).0.iter().map(|violation| violation.0 + 1).min();
    let events = if are_events { "named = a b c\n" } else { "" };
    (format!("{PRELUDE}{events}property p = {property}"), steps, first)
}

/// The observer with a clock beside it, and its inputs tied to the steps of a trace.
fn tied_to(observer: &str, steps: &[Step]) -> String {
    let mut text = observer.replace("INVARSPEC ", &format!("VAR clock : 0..{0};\nINIT clock = 0\nTRANS next(clock) = (clock < {0} ? clock + 1 : clock)\nINVARSPEC clock = {0} | ", steps.len()));
    for (at, step) in steps.iter().enumerate() {
        for (name, is_true) in NAMES.iter().zip(step.is_true) {
            let inputs = [(format!("in_{name}"), ""), (format!("ev_{name}"), "event = ")];
            for (input, test) in inputs.iter().filter(|input| observer.contains(&input.0)) {
                text += &format!(
                    "INVAR clock = {at} -> {}({test}{input})\n",
                    if is_true { "" } else { "!" }
                );
            }
        }
    }
    text
}

/// NuSMV finds the violation of a given trace. With free inputs, it and ABC find one equally soon.
#[test]
#[ignore = "needs NuSMV and ABC"]
fn model_checkers_find_the_same_violations() {
    let (folder, mut models, mut expected) = (tempfile::tempdir().unwrap(), Vec::new(), Vec::new());
    let verdict =
        |steps: Option<u64>| steps.map_or("holds".into(), |steps| format!("fails {steps}"));
    each_case(80, |g| {
        let (spec, steps, first) = observed(g);
        std::fs::write(folder.path().join("spec.flow"), &spec).unwrap();
        let observer = output(&mut command(&folder, &["export", "spec.flow:p", "--to", "smv"]), "");
        output(
            &mut command(
                &folder,
                &["export", "spec.flow:p", "--to", "blif-mv", "-o", "observer.mv"],
            ),
            "",
        );
        let report = output(
            Command::new("berkeley-abc")
                .args(["-c", "read_blif_mv observer.mv; strash; bmc2 -F 40"])
                .current_dir(&folder),
            "",
        );
        let frame = report
            .split_once("was asserted in frame ")
            .map(|(_, rest)| rest.split('.').next().unwrap().trim().parse::<u64>().unwrap() + 1);
        assert!(frame.is_some() || report.contains("No output failed"), "{report}{spec}");
        assert!(first.is_none() || frame.is_some_and(|frame| Some(frame) <= first), "{spec}");
        expected.extend([(verdict(first), spec.clone()), (verdict(frame), spec)]);
        models.extend([tied_to(&observer, &steps), observer]);
    });
    for (found, (expected, spec)) in nusmv(&models).iter().zip(expected) {
        assert_eq!(*found, expected, "{spec}");
    }
}
