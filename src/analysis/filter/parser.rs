//! Tokens → an expression: the grammar.

use std::iter::Peekable;
use std::ops::Range;

use super::FilterError;
use super::check::Operator;
use super::expression::Expression;
use super::fields::PathMatching;
use super::keys::{Compiler, Needs, Reach};
use super::tokens::{Kind, Token, tokens};
use crate::protocol::Schema;

const DEEPEST: usize = 64;
/// Each test of a field has a plan of its own, so their number is bounded. A list of values is one test.
const MOST_TESTS: usize = 256;
const MOST_TOKENS: usize = 10_000;

pub(super) fn parse(
    text: &str,
    schema: &Schema,
    path_matching: PathMatching,
    reach: Reach,
) -> Result<(Expression, Needs), FilterError> {
    let tokens = tokens(text);
    if let Some(token) = tokens.get(MOST_TOKENS) {
        return Err(FilterError::new(&token.range, format!("a filter can have at most {MOST_TOKENS} words and signs")));
    }
    if tokens.is_empty() {
        return Ok((Expression::All(Vec::new()), Needs::default()));
    }
    let compiler = Compiler { schema, path_matching, reach, needs: Needs::default() };
    let mut parser = Parser { tokens: tokens.into_iter().peekable(), end: text.len()..text.len(), compiler, tests: 0 };
    let root = parser.alternatives(0)?;
    match parser.next()? {
        None => Ok((root, parser.compiler.needs)),
        Some(token) => Err(misplaced(&token)),
    }
}

struct Parser<'a> {
    tokens: Peekable<std::vec::IntoIter<Token>>,
    end: Range<usize>,
    compiler: Compiler<'a>,
    tests: usize,
}

impl Parser<'_> {
    fn next(&mut self) -> Result<Option<Token>, FilterError> {
        match self.tokens.next() {
            Some(Token { kind: Kind::Bad(why), range, .. }) => Err(FilterError::new(&range, why)),
            token => Ok(token),
        }
    }

    fn expect(&mut self, what: &str) -> Result<Token, FilterError> {
        self.next()?.ok_or_else(|| FilterError::new(&self.end, format!("{what} must follow")))
    }

    fn take(&mut self, kind: Kind) -> bool {
        self.tokens.next_if(|token| token.kind == kind).is_some()
    }

    fn alternatives(&mut self, depth: usize) -> Result<Expression, FilterError> {
        let mut parts = vec![self.conjunction(depth)?];
        while self.take(Kind::Or) {
            parts.push(self.conjunction(depth)?);
        }
        Ok(Expression::Any(parts))
    }

    /// Tests side by side must all hold, as words do in a search box.
    fn conjunction(&mut self, depth: usize) -> Result<Expression, FilterError> {
        let starts_term = |token: &Token| matches!(token.kind, Kind::Word | Kind::Quoted | Kind::Not | Kind::Open);
        let mut parts = vec![self.term(depth)?];
        while self.take(Kind::And) || self.tokens.peek().is_some_and(starts_term) {
            parts.push(self.term(depth)?);
        }
        Ok(Expression::All(parts))
    }

    fn term(&mut self, depth: usize) -> Result<Expression, FilterError> {
        let token = self.expect("a test or a word")?;
        match token.kind {
            Kind::Not | Kind::Open if depth == DEEPEST => {
                Err(FilterError::new(&token.range, format!("a filter can nest at most {DEEPEST} deep")))
            }
            Kind::Not => Ok(self.term(depth + 1)?.negated()),
            Kind::Open => {
                let inner = self.alternatives(depth + 1)?;
                match self.next()? {
                    Some(Token { kind: Kind::Close, .. }) => Ok(inner),
                    Some(other) => Err(misplaced(&other)),
                    None => Err(unclosed(&token)),
                }
            }
            Kind::Word | Kind::Quoted => self.test(&token),
            _ => Err(FilterError::new(&token.range, format!("a test or a word must come before {}", token.text))),
        }
    }

    fn test(&mut self, key: &Token) -> Result<Expression, FilterError> {
        self.tests += 1;
        if self.tests > MOST_TESTS {
            let text = format!("a filter can have at most {MOST_TESTS} tests; list values with in (…)");
            return Err(FilterError::new(&key.range, text));
        }
        // `not in`, but not the `not` that starts the next test.
        let mut ahead = self.tokens.clone().map(|token| token.kind);
        let excludes = (ahead.next(), ahead.next()) == (Some(Kind::Not), Some(Kind::In)) && self.take(Kind::Not);
        let Some(sign) = self.tokens.next_if(Token::compares) else { return self.compiler.bare_word(key) };
        let values = if sign.kind == Kind::In { self.values()? } else { vec![self.value()?] };
        match sign.kind {
            Kind::Compare(operator) => self.compiler.comparison(key, operator, &values),
            Kind::In if !excludes => self.compiler.comparison(key, Operator::Equal, &values),
            _ => self.compiler.exclusion(key, &values),
        }
    }

    fn value(&mut self) -> Result<Token, FilterError> {
        let token = self.expect("a value")?;
        if token.is_word() || token.kind == Kind::Quoted {
            return Ok(token);
        }
        Err(FilterError::new(&token.range, format!("a value must come before {}", token.text)))
    }

    fn values(&mut self) -> Result<Vec<Token>, FilterError> {
        let open = self.expect("a list of values in parentheses")?;
        if open.kind != Kind::Open {
            return Err(FilterError::new(&open.range, "in takes a list in parentheses, such as (Use, UseDone)"));
        }
        let mut values = Vec::new();
        loop {
            values.push(self.value()?);
            self.take(Kind::Comma);
            if self.take(Kind::Close) {
                return Ok(values);
            }
            if self.tokens.peek().is_none() {
                return Err(unclosed(&open));
            }
        }
    }
}

fn unclosed(open: &Token) -> FilterError {
    FilterError::new(&open.range, format!("this {} is never closed", open.text))
}

fn misplaced(token: &Token) -> FilterError {
    let text = match token.kind {
        Kind::Close => format!("this {} closes nothing", token.text),
        _ => format!("{} cannot stand here; join tests with && or ||", token.text),
    };
    FilterError::new(&token.range, text)
}
