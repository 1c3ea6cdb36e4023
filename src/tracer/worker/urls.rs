//! The parsing behind the `URL` and `URLSearchParams` that `urls.js` offers.

use rquickjs::{Ctx, Function, Object, Result};
use url::{Url, form_urlencoded, quirks};

pub fn parser<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    let parser = Object::new(ctx.clone())?;
    parser.set("resolve", Function::new(ctx.clone(), resolve)?)?;
    parser.set("part", Function::new(ctx.clone(), part)?)?;
    parser.set("withPart", Function::new(ctx.clone(), with_part)?)?;
    parser.set("decode", Function::new(ctx.clone(), decode)?)?;
    parser.set("encode", Function::new(ctx.clone(), encode)?)?;
    Ok(parser)
}

fn resolve(text: String, base: Option<String>) -> Option<String> {
    let base = base.as_deref().map(Url::parse).transpose().ok()?;
    Url::options().base_url(base.as_ref()).parse(&text).ok().map(String::from)
}

fn part(href: String, name: String) -> Option<String> {
    let url = Url::parse(&href).ok()?;
    let read = match name.as_str() {
        "origin" => return Some(quirks::origin(&url)),
        "protocol" => quirks::protocol,
        "username" => quirks::username,
        "password" => quirks::password,
        "host" => quirks::host,
        "hostname" => quirks::hostname,
        "port" => quirks::port,
        "pathname" => quirks::pathname,
        "search" => quirks::search,
        "hash" => quirks::hash,
        _ => return None,
    };
    Some(read(&url).into())
}

fn with_part(href: String, name: String, value: String) -> Option<String> {
    let mut url = Url::parse(&href).ok()?;
    match name.as_str() {
        "protocol" => quirks::set_protocol(&mut url, &value).ok()?,
        "username" => quirks::set_username(&mut url, &value).ok()?,
        "password" => quirks::set_password(&mut url, &value).ok()?,
        "host" => quirks::set_host(&mut url, &value).ok()?,
        "hostname" => quirks::set_hostname(&mut url, &value).ok()?,
        "port" => quirks::set_port(&mut url, &value).ok()?,
        "pathname" => quirks::set_pathname(&mut url, &value),
        "search" => quirks::set_search(&mut url, &value),
        "hash" => quirks::set_hash(&mut url, &value),
        _ => return None,
    }
    Some(url.into())
}

fn decode(query: String) -> Vec<Vec<String>> {
    form_urlencoded::parse(query.as_bytes()).map(|(name, value)| vec![name.into(), value.into()]).collect()
}

fn encode(text: String) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}
