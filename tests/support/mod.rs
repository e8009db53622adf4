//! Running the command.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

pub fn command(folder: impl AsRef<Path>, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_flowexpr"));
    command.current_dir(folder).args(arguments);
    command
}

pub fn finish(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The command may stop reading early.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Run {
        status: output.status.code().unwrap(),
        out: text(&output.stdout),
        err: text(&output.stderr),
    }
}

/// Runs it at the root of the repository.
pub fn flowexpr(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    finish(&mut command(env!("CARGO_MANIFEST_DIR"), arguments), input.as_ref())
}

/// Runs it in a fresh folder that holds these files.
pub fn with_files(files: &[(&str, &[u8])], arguments: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    finish(&mut command(&folder, arguments), b"")
}

/// The folder of public data and workloads, which `.ci/run` names.
pub fn shared(path: &str) -> String {
    format!(
        "{}/{path}",
        std::env::var("FLOWEXPR_SHARED").expect("FLOWEXPR_SHARED names the shared data")
    )
}

/// A line of verdicts for each model. `NUSMV_PYTHON` names a Python that has `pynusmv`.
pub fn nusmv(models: &[String]) -> Vec<String> {
    let (folder, python) = (tempfile::tempdir().unwrap(), std::env::var("NUSMV_PYTHON").unwrap());
    let mut command = Command::new(python);
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/drivers/nusmv.py"));
    for (number, model) in models.iter().enumerate() {
        let path = folder.path().join(format!("{number}.smv"));
        std::fs::write(&path, model).unwrap();
        command.arg(path);
    }
    let run = finish(&mut command, b"");
    let verdicts = Vec::from_iter(run.out.lines().map(String::from));
    assert!(verdicts.len() == models.len(), "{}\n{}", run.err, models[verdicts.len()]);
    verdicts
}
