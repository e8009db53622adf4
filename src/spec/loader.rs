//! Reading a spec and the files that it imports. No other file of `spec` does I/O.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Spec;
use super::program::{Module, Program};
use crate::base::{Diagnostic, Map, OrderedMap, OrderedSet, Set, Source, decode};
use crate::flow::Flow;
use crate::syntax::ast::{Definition, Ident, Statement};
use crate::syntax::{Dialect, FlowNames, Outline, parse_expression};

const LARGEST_FILE: u64 = 256 << 20;

/// Reads specs with options.
///
/// ```
/// let spec = flowexpr::Loader::new().define("n", 3).parse("const n = 8; wait = t^n")?;
/// assert!(spec.main()?.check_word(["t", "t", "t"]).is_accepted());
/// # Ok::<(), flowexpr::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Loader {
    overrides: OrderedMap<String, i128>,
    declared: Set<String>,
    dialect: Dialect,
}

impl Loader {
    /// A loader with no options set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Overrides `const name = …` wherever it is declared.
    pub fn define(mut self, name: impl Into<String>, value: i128) -> Self {
        self.overrides.insert(name.into(), value);
        self
    }

    /// Reads each character as an event, so that `ab*` is `a b*`.
    pub fn characters(self, each_is_an_event: bool) -> Self {
        Self {
            dialect: if each_is_an_event { Dialect::Characters } else { Dialect::Words },
            ..self
        }
    }

    /// Reads a `.flow` file.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<Spec, Diagnostic> {
        let mut files = Files::default();
        files.open(path.as_ref())?;
        self.link(files.parse_all(self.dialect)?)
    }

    /// Reads a spec from text. Its imports are relative to the working directory.
    pub fn parse(&mut self, text: &str) -> Result<Spec, Diagnostic> {
        let mut files = Files::default();
        files.add(Source::new("<spec>", text), PathBuf::new())?;
        self.link(files.parse_all(self.dialect)?)
    }

    /// Reads one expression, in which every name is an event.
    pub fn expression(&mut self, text: &str) -> Result<Flow, Diagnostic> {
        let source = Arc::new(Source::new("<expression>", text));
        let body = parse_expression(&source.text, &FlowNames::default(), self.dialect)
            .map_err(|error| error.within(&source))?;
        let name = Ident { span: body.span, value: "main".into() };
        let statements = vec![Statement::Flow(Definition { name, parameters: Vec::new(), body })];
        let module = Module {
            source,
            statements,
            visible: vec![Program::ROOT],
            imported: Map::default(),
            warnings: Vec::new(),
        };
        Ok(self.link(vec![module])?.main()?.anonymous())
    }

    /// Fails if a name given to [`define`](Self::define) is a const of no spec read so far.
    pub fn check_definitions(&self) -> Result<(), Diagnostic> {
        match self.overrides.keys().find(|name| !self.declared.contains(*name)) {
            None => Ok(()),
            Some(name) => Err(Diagnostic::new(format!(
                "no spec declares `const {name}`, so it cannot be overridden"
            ))),
        }
    }

    fn link(&mut self, modules: Vec<Module>) -> Result<Spec, Diagnostic> {
        for statement in modules.iter().flat_map(|module| &module.statements) {
            if let Statement::Const(constant) = statement {
                self.declared.insert(constant.name.value.clone());
            }
        }
        Spec::new(Program::new(modules, self.overrides.clone())?)
    }
}

struct OpenFile {
    source: Arc<Source>,
    folder: PathBuf,
    outline: Outline,
}

#[derive(Default)]
struct Files {
    open: Vec<OpenFile>,
    by_real_path: Map<PathBuf, usize>,
}

impl Files {
    fn open(&mut self, path: &Path) -> Result<usize, Diagnostic> {
        if let Some(ending @ ("al" | "dot" | "mata" | "ptml")) =
            path.extension().and_then(|ending| ending.to_str())
        {
            return Err(Diagnostic::new(format!(
                "cannot read {}: `.{ending}` files are not supported",
                path.display()
            )));
        }
        let real_path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        if let Some(&known) = self.by_real_path.get(&real_path) {
            return Ok(known);
        }
        self.by_real_path.insert(real_path, self.open.len());
        let source = Source::new(path.display().to_string(), &read_text(path)?);
        self.add(source, path.parent().unwrap_or(path).to_owned())
    }

    fn add(&mut self, source: Source, folder: PathBuf) -> Result<usize, Diagnostic> {
        let source = Arc::new(source);
        let outline = Outline::new(&source.text).map_err(|error| error.within(&source))?;
        self.open.push(OpenFile { source, folder, outline });
        Ok(self.open.len() - 1)
    }

    fn import(&mut self, importer: usize, path: &Ident) -> Result<usize, Diagnostic> {
        let opened = self.open(&self.open[importer].folder.join(&path.value));
        opened.map_err(|error| error.or_at(path.span).within(&self.open[importer].source))
    }

    /// Parses every open file, and the files that they import.
    fn parse_all(mut self, dialect: Dialect) -> Result<Vec<Module>, Diagnostic> {
        let mut modules = Vec::new();
        while modules.len() < self.open.len() {
            let own = modules.len();
            let visible = self.visible_from(own)?;
            let flows: FlowNames =
                visible.iter().flat_map(|&file| self.open[file].outline.flows.clone()).collect();
            let source = self.open[own].source.clone();
            let mut warnings = Vec::new();
            let statements =
                self.open[own].outline.parse(&source.text, &flows, dialect, &mut warnings);
            let statements = statements.map_err(|error| error.within(&source))?;
            let mut imported = Map::default();
            for (index, statement) in statements.iter().enumerate() {
                if let Statement::ImportedFlow { path, .. } = statement {
                    imported.insert(index, self.import(own, path)?);
                }
            }
            let warnings = warnings.into_iter().map(|warning| warning.within(&source)).collect();
            modules.push(Module { source, statements, visible, imported, warnings });
        }
        Ok(modules)
    }

    /// A file, and all that its `import` statements lead to.
    fn visible_from(&mut self, file: usize) -> Result<Vec<usize>, Diagnostic> {
        let mut visible = OrderedSet::from_iter([file]);
        let mut next = 0;
        while let Some(&importer) = visible.get_index(next) {
            for path in self.open[importer].outline.imports.clone() {
                visible.insert(self.import(importer, &path)?);
            }
            next += 1;
        }
        Ok(visible.into_iter().collect())
    }
}

fn read_text(path: &Path) -> Result<String, Diagnostic> {
    let mut text = String::new();
    let read = File::open(path)
        .and_then(|file| decode(file).take(LARGEST_FILE + 1).read_to_string(&mut text));
    let failure = |cause: &dyn std::fmt::Display| {
        Diagnostic::new(format!("cannot read {}: {cause}", path.display()))
    };
    match read {
        Ok(len) if len as u64 > LARGEST_FILE => {
            Err(failure(&format!("a spec may have {} MiB at most", LARGEST_FILE >> 20)))
        }
        Ok(_) => Ok(text),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            Err(failure(&"it is not UTF-8")
                .help("save it as UTF-8, or as UTF-16 with a byte-order mark"))
        }
        Err(error) => Err(failure(&error)),
    }
}
