//! Errors and warnings: the place, the cause, the mend.

use std::fmt;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Limit, Source, Span};

/// An error or a warning about the user's input. `Display` shows it as rustc would.
#[derive(Clone)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone)]
struct Details {
    is_warning: bool,
    message: String,
    span: Option<Span>,
    source: Option<Arc<Source>>,
    help: Vec<String>,
    limit: Option<Limit>,
}

impl Diagnostic {
    /// An error with no place in a spec.
    pub fn new(message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details {
            is_warning: false,
            message,
            span: None,
            source: None,
            help: vec![],
            limit: None,
        }))
    }

    /// Adds a way to mend it.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help.push(help.into());
        self
    }

    pub(crate) fn at(span: Span, message: impl Into<String>) -> Self {
        Self::new(message).or_at(span)
    }

    /// Gives it a place, unless it has one.
    pub(crate) fn or_at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    /// Names the text that its place is in, unless an inner caller did.
    pub(crate) fn within(mut self, source: &Arc<Source>) -> Self {
        if self.0.span.is_some() {
            self.0.source.get_or_insert_with(|| source.clone());
        }
        self
    }

    pub(crate) fn prefixed(mut self, prefix: &str) -> Self {
        self.0.message.insert_str(0, prefix);
        self
    }

    pub(crate) fn into_warning(mut self) -> Self {
        self.0.is_warning = true;
        self
    }

    /// The cause, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The limit that was reached, if the input itself is sound.
    pub fn limit(&self) -> Option<Limit> {
        self.0.limit
    }

    /// What `Display` shows, with ANSI colours.
    pub fn colored(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = if self.0.is_warning { Level::WARNING } else { Level::ERROR };
        let mut group = Group::with_title(level.primary_title(self.message()));
        if let (Some(source), Some(span)) = (&self.0.source, self.0.span) {
            let snippet = Snippet::source(&source.text).path(&source.name);
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(span.range())));
        }
        renderer.render(&[group.elements(self.0.help.iter().map(|help| Level::HELP.message(help)))])
    }
}

impl From<Limit> for Diagnostic {
    fn from(limit: Limit) -> Self {
        let mut error = Self::new(limit.to_string());
        error.0.limit = Some(limit);
        error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

// `?` in `main` and `unwrap` print with `Debug`, and should be as readable.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostic {}
