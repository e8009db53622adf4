//! Reading a spec and the files that it imports. No other file of `spec` does I/O.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Spec;
use super::program::{Module, Program};
use crate::base::{
    Diagnostic, LARGEST_FILE, Limits, Map, OrderedMap, OrderedSet, Set, Source, decode, read_whole,
};
use crate::flow::Flow;
use crate::import::{
    Bits, looks_like_a_tree, read_dot, read_mata, read_ptml, read_regex, read_tree,
};
use crate::syntax::ast::{Definition, Ident, Statement};
use crate::syntax::model_ast::Role;
use crate::syntax::{Dialect, FlowNames, Outline, parse_expression, parse_model};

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
    bits: Bits,
    limits: Limits,
}

impl Loader {
    /// A loader with no options set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Overrides `const name = …` wherever it is declared, or gives a parameter of a model this one value.
    pub fn define(mut self, name: impl Into<String>, value: i128) -> Self {
        self.overrides.insert(name.into(), value);
        self
    }

    /// The limits on listing a model as a flow, and on `&`, `\` and `prefix` of cyclic flows.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Reads each character as an event, so that `ab*` is `a b*`.
    pub fn characters(self, each_is_an_event: bool) -> Self {
        Self {
            dialect: if each_is_an_event { Dialect::Characters } else { Dialect::Words },
            ..self
        }
    }

    /// Reads a `.flow` file, or a model in an `.al` file.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<Spec, Diagnostic> {
        let path = path.as_ref();
        match ending_of(path).as_str() {
            "al" => self.model(Source::new(path.display().to_string(), read_text(path)?)),
            _ => self.read(|files| files.open(path)),
        }
    }

    /// Reads Action Language from text.
    pub fn parse_model(&mut self, text: &str) -> Result<Spec, Diagnostic> {
        self.model(Source::new("<model>", text))
    }

    fn model(&mut self, source: Source) -> Result<Spec, Diagnostic> {
        let source = Arc::new(source);
        let statements = parse_model(&source.text).map_err(|error| error.within(&source))?;
        self.link(vec![Module::new(source, statements, vec![Program::ROOT])])
    }

    /// Reads a spec from text. Its imports are relative to the working directory.
    pub fn parse(&mut self, text: &str) -> Result<Spec, Diagnostic> {
        self.read(|files| files.add(Source::new("<spec>", text), PathBuf::new()))
    }

    fn read(
        &mut self,
        open_root: impl Fn(&mut Files) -> Result<usize, Diagnostic>,
    ) -> Result<Spec, Diagnostic> {
        let modules = self.together(|loader| {
            let mut files = Files::default();
            open_root(&mut files)?;
            files.parse_all(loader)
        })?;
        self.link(modules)
    }

    /// Reads one expression, in which every name is an event, or a process tree in pm4py's text.
    pub fn expression(&mut self, text: &str) -> Result<Flow, Diagnostic> {
        let source = Arc::new(Source::new("<expression>", text));
        let body = match parse_expression(&source.text, &FlowNames::default(), self.dialect) {
            Err(_) if looks_like_a_tree(text) && text.contains('\'') => {
                return read_tree(&source.text).map_err(|error| error.within(&source));
            }
            parsed => parsed.map_err(|error| error.within(&source))?,
        };
        let name = Ident { span: body.span, value: "main".into() };
        let statements = vec![Statement::Flow(Definition { name, parameters: Vec::new(), body })];
        let module = Module::new(source, statements, vec![Program::ROOT]);
        Ok(self.link(vec![module])?.main()?.anonymous())
    }

    /// Reads an automaton of another tool: a `.mata` or a `.dot` file. Or reads a process tree: a
    /// `.ptml` file, or any other that holds pm4py's text.
    ///
    /// The events of an `@NFA-bits` file give a value to every bit that this loader has met. Read
    /// the files of one question inside [`together`](Self::together).
    pub fn automaton(&mut self, path: impl AsRef<Path>) -> Result<Flow, Diagnostic> {
        let path = path.as_ref();
        if ending_of(path) == "al" {
            return self.load(path)?.main();
        } else if ending_of(path) == "ptml" {
            let file = File::open(path).map_err(|error| unreadable(path, &error))?;
            let placed =
                |(line, cause)| Diagnostic::new(format!("{}:{line}: {cause}", path.display()));
            return read_ptml(decode(file).take(LARGEST_FILE)).map_err(placed);
        }
        let source = Arc::new(Source::new(path.display().to_string(), read_text(path)?));
        match ending_of(path).as_str() {
            "mata" => {
                read_mata(&source.text, &mut self.bits).map_err(|error| error.within(&source))
            }
            "dot" | "gv" => read_dot(&source.text)
                .map_err(|error| error.prefixed(&format!("cannot use {}: ", source.name))),
            _ if looks_like_a_tree(&source.text) => {
                read_tree(&source.text).map_err(|error| error.within(&source))
            }
            _ => Err(Diagnostic::new(format!(
                "`{}` is a file, and holds no process tree",
                source.name
            ))
            .help("a spec's name ends in `.flow`, `.mata`, `.dot` or `.ptml`")),
        }
    }

    /// Reads a regex in the syntax of the `regex` crate, as a flow whose events are characters.
    pub fn regex(&self, pattern: &str) -> Result<Flow, Diagnostic> {
        read_regex(pattern)
    }

    /// Runs `read` so that all the automata that it reads have the same bits, which may take twice.
    pub fn together<T>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let before = self.bits.late_additions;
        let first = read(self)?;
        if self.bits.late_additions == before { Ok(first) } else { read(self) }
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
        let spec = Spec::new(Program::new(
            modules.into_iter().map(Arc::new).collect(),
            self.overrides.clone(),
            self.limits,
        )?)?;
        let variables = spec.elaborated.models.values().flat_map(|model| &model.variables);
        self.declared.extend(
            variables.filter(|own| own.role == Role::Parameter).map(|own| own.name.clone()),
        );
        Ok(spec)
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
        if is_automaton(path) {
            return Err(Diagnostic::new(format!("cannot read {} as a spec", path.display())).help(
                "an automaton, a model or a process tree is one flow: `name = import \"file.dot\"`",
            ));
        }
        let real_path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        if let Some(&known) = self.by_real_path.get(&real_path) {
            return Ok(known);
        }
        self.by_real_path.insert(real_path, self.open.len());
        let source = Source::new(path.display().to_string(), read_text(path)?);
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
    fn parse_all(mut self, loader: &mut Loader) -> Result<Vec<Module>, Diagnostic> {
        let mut modules = Vec::new();
        while modules.len() < self.open.len() {
            let own = modules.len();
            let visible = self.visible_from(own)?;
            let flows: FlowNames =
                visible.iter().flat_map(|&file| self.open[file].outline.flows.clone()).collect();
            let source = self.open[own].source.clone();
            let mut warnings = Vec::new();
            let statements =
                self.open[own].outline.parse(&source.text, &flows, loader.dialect, &mut warnings);
            let statements = statements.map_err(|error| error.within(&source))?;
            let (mut imported, mut automata) = (Map::default(), Map::default());
            for (index, statement) in statements.iter().enumerate() {
                let Statement::ImportedFlow { path, .. } = statement else { continue };
                if is_automaton(Path::new(&path.value)) {
                    let automaton = loader.automaton(self.open[own].folder.join(&path.value));
                    automata.insert(
                        index,
                        automaton.map_err(|error| error.or_at(path.span).within(&source))?,
                    );
                } else {
                    imported.insert(index, self.import(own, path)?);
                }
            }
            let warnings = warnings.into_iter().map(|warning| warning.within(&source)).collect();
            modules.push(Module { source, statements, visible, imported, automata, warnings });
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

fn ending_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_automaton(path: &Path) -> bool {
    matches!(ending_of(path).as_str(), "al" | "mata" | "dot" | "gv" | "ptml" | "txt" | "tree")
}

fn unreadable(path: &Path, cause: &dyn std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot read {}: {cause}", path.display()))
}

fn read_text(path: &Path) -> Result<String, Diagnostic> {
    File::open(path).and_then(|file| read_whole(decode(file))).map_err(|error| match error.kind() {
        io::ErrorKind::InvalidData => unreadable(path, &"it is not UTF-8")
            .help("save it as UTF-8, or as UTF-16 with a byte-order mark"),
        _ => unreadable(path, &error),
    })
}
