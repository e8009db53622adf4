//! Action Language.

use super::Parsed;
use super::ast::{
    Comparison, Definition, Formula, FormulaKind, Ident, Integer, IntegerKind, Statement,
};
use super::cursor::{Cursor, Dialect, FlowNames, Setting};
use super::formula::{AND, IFF, IMPLIES, OR, comparator};
use super::lexer::{Kind, PRIMES, Token, tokenize};
use super::model_ast::{
    Action, ActionKind, Body, Declaration, Instance, Module, Role, Sharing, Sort,
};
use super::outline::check_brackets;
use crate::base::{Diagnostic, Set};

/// The consts and the modules of a file.
pub(crate) fn parse_model(text: &str) -> Parsed<Vec<Statement>> {
    let (tokens, flows) = (tokenize(text, Dialect::Model)?, FlowNames::default());
    check_brackets(text, &tokens)?;
    let (mut cursor, mut statements) =
        (Cursor::new(text, &tokens, &flows, Dialect::Model), Vec::new());
    while cursor.peek().kind != Kind::End {
        statements.push(match cursor.eat("const") {
            true => cursor.constant()?,
            false => Statement::Module(cursor.expect("module").and_then(|()| cursor.module())?),
        });
        cursor.eat(";");
    }
    Ok(statements)
}

pub(super) fn variable(name: &Ident) -> Integer {
    Integer { span: name.span, value: IntegerKind::Variable(name.value.clone()) }
}

impl Cursor<'_> {
    /// Whether the next word is this one, and has the meaning that only a model gives it.
    pub fn is_in_model(&self, word: &str) -> bool {
        self.dialect == Dialect::Model && self.word_ahead(0) == word
    }

    /// Whether one side of a comparison is a formula, as in `on' = !on`.
    pub fn is_at_truth(&self) -> bool {
        let is_logical = |token: &Token| {
            let text = self.slice(token.span);
            comparator(*token).is_some()
                || token.is("!")
                || text == "not"
                || [&AND[..], &OR, &IMPLIES, &IFF].iter().any(|spellings| spellings.contains(&text))
        };
        let len = if self.peek().is("(") {
            self.past_brackets(0)
        } else {
            usize::from(self.peek().is("!") || self.word_ahead(0) == "not")
        };
        self.dialect == Dialect::Model && self.rest().iter().take(len).any(is_logical)
    }

    fn plain_identifier(&mut self) -> Parsed<Ident> {
        if self.word_ahead(0).ends_with(PRIMES) {
            Err(self.expected("a name with no prime"))
        } else {
            self.identifier()
        }
    }

    pub fn separated<T>(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn arguments<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.eat("(") && !self.eat(")") {
            self.within(Setting::Formula, |own| own.list(item))
        } else {
            Ok(Vec::new())
        }
    }

    /// What follows the word `module`.
    fn module(&mut self) -> Parsed<Module> {
        let (name, parameters, mut body) =
            (self.plain_identifier()?, self.arguments(Self::plain_identifier)?, Body::default());
        while !self.eat("endmodule") {
            if self.peek().kind == Kind::End {
                return Err(Diagnostic::at(name.span, "this module has no `endmodule`"));
            } else if !self.eat(";") {
                self.item(&mut body)?;
            }
        }
        Ok(Definition { name, parameters, body })
    }

    fn item(&mut self, body: &mut Body) -> Parsed<()> {
        let word = self.word_ahead(0);
        if self.ahead(1).is(":") {
            let name = self.plain_identifier()?;
            self.bump();
            match word {
                "initial" => body.initial.push(self.formula()?),
                "restrict" => body.restrictions.push(self.formula()?),
                "spec" => {
                    let mut tokens = self.split_off(self.distance_to(&[]));
                    body.specs.push((tokens.rest_on_one_line(), tokens.formula()?));
                    tokens.expect_item_end()?;
                }
                _ => body.actions.push((name, self.action()?)),
            }
        } else if self.eat("let") {
            body.lets.push(self.definition(Self::formula)?);
        } else if self.eat("statechart") {
            return self.statechart(body);
        } else if self.eat("table") {
            return self.table(body);
        } else if self.eat("module") {
            if !["=", ",", ";"].iter().any(|symbol| self.ahead(1).is(symbol)) {
                return self.nested(Self::module).map(|module| body.modules.push(module));
            }
            body.instances.extend(self.separated(",", |own| {
                let name = own.plain_identifier()?;
                let module = if own.eat("=") { own.plain_identifier()? } else { name.clone() };
                Ok(Instance { name, module, arguments: own.arguments(Self::integer)? })
            })?);
        } else {
            self.declaration(body)?;
        }
        self.expect_item_end()
    }

    pub fn expect_item_end(&mut self) -> Parsed<()> {
        let is_last = self.peek().kind == Kind::End
            || ["endmodule", "endstatechart", "endtable"].contains(&self.word_ahead(0));
        if is_last { Ok(()) } else { self.expect(";") }
    }

    fn declaration(&mut self, body: &mut Body) -> Parsed<()> {
        let (mut sharing, mut role) = (Sharing::Local, Role::State);
        let sort = loop {
            match self.word_ahead(0) {
                "local" => {}
                "shared" => sharing = Sharing::Shared,
                "imported" => sharing = Sharing::Imported,
                "exported" => sharing = Sharing::Exported,
                "parameterized" | "parameterised" => role = Role::Parameter,
                "input" => role = Role::Input,
                "integer" | "int" => break Some(Sort::Integer),
                "boolean" | "bool" => break Some(Sort::Boolean),
                "enum" | "enumerated" => break None,
                _ => {
                    return Err(self.expected(
                        "`integer`, `boolean`, `enum`, `module`, or a name and a colon",
                    ));
                }
            }
            self.bump();
        };
        self.bump();
        let names = self.separated(",", |own| {
            let name = own.plain_identifier()?;
            if own.eat("=") {
                let value = own.within(Setting::Formula, Self::integer)?;
                body.initial.push(own.since(
                    name.span,
                    FormulaKind::Compare(Comparison::Equal, variable(&name).into(), value.into()),
                ));
            }
            Ok(name)
        })?;
        let sort = sort.map_or_else(|| self.members(|_, _| Ok(())).map(Sort::Enumerated), Ok)?;
        body.variables.extend(names.into_iter().map(|name| Declaration {
            name,
            sort: sort.clone(),
            sharing,
            role,
        }));
        Ok(())
    }

    /// `{a, b}`, where `rest` reads what follows each name.
    pub fn members(
        &mut self,
        mut rest: impl FnMut(&mut Self, &Ident) -> Parsed<()>,
    ) -> Parsed<Vec<String>> {
        self.expect("{")?;
        let mut seen = Set::default();
        let members = self.separated(",", |own| match own.plain_name(&[])? {
            name if seen.insert(name.value.clone()) => rest(own, &name).map(|()| name.value),
            name => Err(Diagnostic::at(name.span, format!("`{}` is listed twice", name.value))),
        })?;
        self.expect("}").map(|()| members)
    }

    /// How many tokens come before one of `symbols`, or the end of the item or of its brackets.
    fn distance_to(&self, symbols: &[&str]) -> usize {
        let mut depth = 0;
        let goes_on = |token: &&Token| {
            depth += token.nesting();
            let is_end =
                token.is(";") || token.kind == Kind::End || self.slice(token.span) == "endmodule";
            depth > 0 || (depth == 0 && !is_end && !symbols.iter().any(|symbol| token.is(symbol)))
        };
        self.rest().iter().take_while(goes_on).count()
    }

    fn action(&mut self) -> Parsed<Action> {
        self.chain(&["|"], ActionKind::Any, |own| {
            own.chain(&["&"], ActionKind::Together, |own| own.nested(Self::action_operand))
        })
    }

    fn action_operand(&mut self) -> Parsed<Action> {
        let (start, before, len) =
            (self.peek().span, self.previous(), self.distance_to(&["|", "&"]));
        let is_name = self.peek().kind == Kind::Word
            && !self.word_ahead(0).ends_with(PRIMES)
            && !["true", "false", "not", "next", "forall", "exists"].contains(&self.word_ahead(0));
        let kind = if self.peek().is("(") && self.past_brackets(0) == len {
            self.bump();
            let inner = self.action()?;
            self.expect(")").map(|()| inner.value)?
        } else if is_name && len == 1 {
            ActionKind::Named(self.identifier()?)
        } else if is_name && self.ahead(1).is("(") && self.past_brackets(1) == len {
            ActionKind::Call(self.identifier()?, self.arguments(Self::integer)?)
        } else {
            let is_beside = |symbol| before.is(symbol) || self.ahead(len).is(symbol);
            let has_prime =
                self.rest()[..len].iter().any(|token| self.slice(token.span).ends_with(PRIMES));
            let is_in_doubt = is_beside("&") || (is_beside("|") && !has_prime);
            let predicate = self.predicate(len)?;
            if is_in_doubt {
                return Err(composes(predicate.span)
                    .help("to compose this predicate, put it in parentheses"));
            }
            ActionKind::Predicate(predicate)
        };
        Ok(self.since(start, kind))
    }

    /// The next `len` tokens.
    fn predicate(&mut self, len: usize) -> Parsed<Formula> {
        if let Some(token) = self.rest()[..len].iter().find(|token| token.is("|") || token.is("&"))
        {
            return Err(composes(token.span));
        } else if len == 0 {
            return Err(self.expected("an action"));
        }
        let mut tokens = self.split_off(len);
        let predicate = tokens.formula()?;
        tokens.expect_item_end().map(|()| predicate)
    }
}

fn composes(span: crate::base::Span) -> Diagnostic {
    Diagnostic::at(span, "`|` and `&` compose whole actions")
        .help("within a predicate, write `or` and `and`")
}
