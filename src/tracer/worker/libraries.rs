//! The libraries that the worker has been sent. Each is compiled once, for all the realms that follow.

use std::cell::RefCell;
use std::ffi::CString;

use rquickjs::{Ctx, Error, Result, Value, qjs};
use rustc_hash::FxHashMap;

/// With every bit set here, the engine does not add up the bytes each time that it reads them.
const CHECKSUM: std::ops::Range<usize> = 1..5;

enum Library {
    Text(String),
    Bytecode(Vec<u8>),
}

thread_local!(static LIBRARIES: RefCell<FxHashMap<String, Library>> = RefCell::default());

pub fn learn(key: String, text: String) {
    LIBRARIES.with_borrow_mut(|all| all.insert(key, Library::Text(text)));
}

/// The `Compile` of `types.d.ts`: the value of a library's text, as a script.
pub fn compile(ctx: Ctx<'_>, key: String) -> Result<Value<'_>> {
    let raw = ctx.as_raw().as_ptr();
    // SAFETY: the context is live, the bytes are the ones that this engine wrote, and each call owns what it is given.
    unsafe {
        let checked = |value| if qjs::JS_IsException(value) { Err(Error::Exception) } else { Ok(value) };
        let function = LIBRARIES.with_borrow_mut(|all| {
            let library = all.get_mut(&key).ok_or(Error::Unknown)?;
            if let Library::Text(text) = library {
                let text = CString::new(text.replace('\0', "\\0"))?;
                let flags = (qjs::JS_EVAL_TYPE_GLOBAL | qjs::JS_EVAL_FLAG_COMPILE_ONLY) as i32;
                let function = checked(qjs::JS_Eval(raw, text.as_ptr(), text.count_bytes() as _, c"".as_ptr(), flags))?;
                let mut length = 0;
                let bytes = qjs::JS_WriteObject(raw, &mut length, function, qjs::JS_WRITE_OBJ_BYTECODE as i32);
                qjs::JS_FreeValue(raw, function);
                if bytes.is_null() {
                    return Err(Error::Exception);
                }
                let mut copy = std::slice::from_raw_parts(bytes, length as _).to_vec();
                copy[CHECKSUM].fill(u8::MAX);
                *library = Library::Bytecode(copy);
                qjs::js_free(raw, bytes.cast());
            }
            let Library::Bytecode(bytes) = library else { return Err(Error::Unknown) };
            checked(qjs::JS_ReadObject(raw, bytes.as_ptr(), bytes.len() as _, qjs::JS_READ_OBJ_BYTECODE as i32))
        })?;
        Ok(Value::from_raw(ctx.clone(), checked(qjs::JS_EvalFunction(raw, function))?))
    }
}
