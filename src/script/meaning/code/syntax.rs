//! The part of Python and JavaScript that short hooks are written in, as one tree.

use std::rc::Rc;

#[derive(Debug)]
pub enum Statement {
    /// `is_new` declares the name in the current function.
    Assign {
        target: Target,
        value: Expression,
        is_new: bool,
    },
    Evaluate(Expression),
    If {
        condition: Expression,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    For {
        target: Target,
        items: Expression,
        body: Vec<Statement>,
    },
    /// With the body of each handler.
    Try {
        body: Vec<Statement>,
        handlers: Vec<Vec<Statement>>,
    },
    Return(Expression),
    Break,
    Continue,
}

#[derive(Debug)]
pub enum Target {
    Name(String),
    /// `a, b` or `[a, b]`.
    Items(Vec<String>),
    /// `{a, b}`.
    Members(Vec<String>),
}

#[derive(Debug)]
pub enum Expression {
    Text(String),
    Number(i64),
    Regex(String),
    Name(String),
    /// A library, by its dotted name.
    Module(String),
    Join(Vec<Expression>),
    List(Vec<Expression>),
    Object(Vec<(String, Expression)>),
    Member(Box<Expression>, Box<Expression>),
    /// Python's keyword arguments come last, as one object.
    Call(Box<Expression>, Vec<Expression>),
    Not(Box<Expression>),
    Binary(Box<Expression>, &'static str, Box<Expression>),
    /// The condition, and the values if it does and does not hold.
    Choose(Box<[Expression; 3]>),
    Function(Rc<Function>),
    /// `name += value` where JavaScript has it as an expression.
    Append(String, Box<Expression>),
}

#[derive(Debug)]
pub struct Function {
    pub parameters: Vec<Target>,
    pub body: Vec<Statement>,
}
