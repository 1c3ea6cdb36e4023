//! Copies an object's own properties, and compares it with such a copy. `watch.js` does that to every built-in after
//! each call of a candidate, which takes JavaScript several times as long as the rest of a small test program.

use rquickjs::{Ctx, Error, Function, Object, Result, qjs};

/// The `Snapshots` of `types.d.ts`.
pub fn functions<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    let all = Object::new(ctx.clone())?;
    all.set("copy", Function::new(ctx.clone(), copy)?)?;
    all.set("isSame", Function::new(ctx.clone(), is_same)?)?;
    Ok(all)
}

/// A property, whose values are released with it.
struct Property(*mut qjs::JSContext, qjs::JSPropertyDescriptor);

impl Property {
    fn of(owner: &Object, key: qjs::JSAtom) -> Result<Option<Self>> {
        let (ctx, mut found) = (owner.ctx().as_raw().as_ptr(), std::mem::MaybeUninit::uninit());
        // SAFETY: the object and the key are live, and the engine fills in the descriptor if it finds the property.
        match unsafe { qjs::JS_GetOwnProperty(ctx, found.as_mut_ptr(), owner.as_raw(), key) } {
            1.. => Ok(Some(Self(ctx, unsafe { found.assume_init() }))),
            0 => Ok(None),
            _ => Err(Error::Exception),
        }
    }

    fn values(&self) -> [qjs::JSValue; 3] {
        [self.1.value, self.1.getter, self.1.setter]
    }
}

impl Drop for Property {
    fn drop(&mut self) {
        // SAFETY: the descriptor owns a reference to each.
        self.values().into_iter().for_each(|value| unsafe { qjs::JS_FreeValue(self.0, value) });
    }
}

fn with_keys<T>(owner: &Object, job: impl FnOnce(&[qjs::JSPropertyEnum]) -> Result<T>) -> Result<T> {
    let (ctx, mut keys, mut count) = (owner.ctx().as_raw().as_ptr(), std::ptr::null_mut(), 0);
    let kinds = (qjs::JS_GPN_STRING_MASK | qjs::JS_GPN_SYMBOL_MASK) as i32;
    // SAFETY: on success the engine gives a list of `count` keys, which is never null, and it is freed after its use.
    unsafe {
        if qjs::JS_GetOwnPropertyNames(ctx, &mut keys, &mut count, owner.as_raw(), kinds) < 0 {
            return Err(Error::Exception);
        }
        let result = job(std::slice::from_raw_parts(keys, count as usize));
        qjs::JS_FreePropertyEnum(ctx, keys, count);
        result
    }
}

fn copy<'js>(owner: Object<'js>) -> Result<Object<'js>> {
    let copy = Object::new(owner.ctx().clone())?;
    copy.set_prototype(None)?;
    let add = |key: &qjs::JSPropertyEnum| {
        let Some(property @ Property(ctx, qjs::JSPropertyDescriptor { flags, .. })) = &Property::of(&owner, key.atom)?
        else {
            return Ok(());
        };
        let parts = match *flags as u32 & qjs::JS_PROP_GETSET {
            0 => qjs::JS_PROP_HAS_VALUE | qjs::JS_PROP_HAS_WRITABLE,
            _ => qjs::JS_PROP_HAS_GET | qjs::JS_PROP_HAS_SET,
        };
        let flags =
            *flags as u32 & qjs::JS_PROP_C_W_E | parts | qjs::JS_PROP_HAS_CONFIGURABLE | qjs::JS_PROP_HAS_ENUMERABLE;
        let [value, getter, setter] = property.values();
        // SAFETY: all of these are live, and the call takes references of its own.
        let status =
            unsafe { qjs::JS_DefineProperty(*ctx, copy.as_raw(), key.atom, value, getter, setter, flags as i32) };
        if status < 0 { Err(Error::Exception) } else { Ok(()) }
    };
    with_keys(&owner, |keys| keys.iter().try_for_each(add))?;
    Ok(copy)
}

fn is_same<'js>(owner: Object<'js>, copy: Object<'js>) -> Result<bool> {
    with_keys(&owner, |keys| {
        for key in keys {
            let Some((own, old)) = Property::of(&owner, key.atom)?.zip(Property::of(&copy, key.atom)?) else {
                return Ok(false);
            };
            // SAFETY: both descriptors hold their values.
            if !own.values().into_iter().zip(old.values()).all(|(a, b)| unsafe { qjs::JS_IsSameValue(own.0, a, b) }) {
                return Ok(false);
            }
        }
        with_keys(&copy, |old| Ok(old.len() == keys.len()))
    })
}
