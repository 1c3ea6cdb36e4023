//! The bits for the kinds of value that both analyses tell apart. Each gives the remaining bits its own meaning.

pub const UNDEFINED: u8 = 1;
pub const NULL: u8 = 2;
pub const BOOL: u8 = 4;
pub const NUMBER: u8 = 8;
pub const STRING: u8 = 16;
pub const NULLISH: u8 = UNDEFINED | NULL;
