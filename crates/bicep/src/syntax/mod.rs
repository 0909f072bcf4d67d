//! Bicep's grammar. Parsing always gives a tree, along with its errors.

mod ast;
mod declarations;
mod expressions;
mod lexer;
mod parser;
mod types;

pub use ast::*;
pub use declarations::parse;
