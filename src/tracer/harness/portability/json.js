// Words the errors of `JSON.parse` as Node 20 does.

const CONTEXT = 10;
const WORDS = ["true", "false", "null"];

/** What is wrong with a text that is not JSON.
 * @type {(text: string, match: Tools["match"]) => string} */
function faultOf(text, match) {
  let at = 0;
  /** @param {RegExp} sticky */
  function skip(sticky) {
    sticky.lastIndex = at;
    const found = match(sticky, text);
    if (found) at = sticky.lastIndex;
    return found !== null;
  }
  const gap = () => skip(/[ \t\r\n]*/y);
  /** @param {string} sign */
  const takes = (sign) => gap() && text[at] === sign && ++at > 0;
  /** @param {string} what */
  const here = (what) => `${what} in JSON at position ${at}`;

  function unexpected() {
    if (at >= text.length) return "Unexpected end of JSON input";
    if (match(/["\d-]/, text[at])) return here(text[at] === '"' ? "Unexpected string" : "Unexpected number");
    if (["undefined", "NaN", "Infinity", "[object Object]"].includes(text)) return `"${text}" is not valid JSON`;
    const isLong = text.length > 2 * CONTEXT;
    const [cutsStart, cutsEnd] = [isLong && at >= CONTEXT, isLong && at < text.length - CONTEXT];
    const near = text.slice(cutsStart ? at - CONTEXT : 0, cutsEnd ? at + CONTEXT : text.length);
    return `Unexpected token '${text[at]}', ${cutsStart ? "..." : ""}"${near}"${cutsEnd ? "..." : ""} is not valid JSON`;
  }
  /** From after the opening quote. Like the others, it gives nothing if all is well. */
  function string() {
    skip(/(?:[ !#-[\]-\uffff]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*/y);
    if (skip(/"/y)) return undefined;
    if (skip(/\\u[\da-fA-F]*/y)) return here("Bad Unicode escape");
    if (skip(/\\/y)) return at >= text.length || text[at] > "\xff" ? unexpected() : here("Bad escaped character");
    return here(at >= text.length ? "Unterminated string" : "Bad control character in string literal");
  }
  function number() {
    skip(/-/y);
    if (skip(/0(?=\d)/y)) return unexpected();
    if (!skip(/\d+/y)) return here("No number after minus sign");
    if (skip(/\./y) && !skip(/\d+/y)) return here("Unterminated fractional number");
    return skip(/e[+-]?/iy) && !skip(/\d+/y) ? here("Exponent part is missing a number") : undefined;
  }
  function object() {
    for (let isFirst = true; ; isFirst = false) {
      if (!takes('"')) return here(isFirst ? "Expected property name or '}'" : "Expected double-quoted property name");
      const fault = string() ?? (takes(":") ? value() : isFirst ? here("Expected ':' after property name") : unexpected());
      if (fault || !takes(",")) return fault ?? (takes("}") ? undefined : here("Expected ',' or '}' after property value"));
    }
  }
  function array() {
    for (;;) {
      const fault = value();
      if (fault || !takes(",")) return fault ?? (takes("]") ? undefined : here("Expected ',' or ']' after array element"));
    }
  }
  /** @returns {string | undefined} */
  function value() {
    if (takes('"')) return string();
    if (takes("{")) return takes("}") ? undefined : object();
    if (takes("[")) return takes("]") ? undefined : array();
    if (skip(/(?=[\d-])/y)) return number();
    for (const letter of WORDS.find((word) => word[0] === text[at]) ?? "t") {
      if (text[at] !== letter) return unexpected();
      at++;
    }
    return undefined;
  }
  return value() ?? (gap(), `Unexpected non-whitespace character after JSON at position ${at}`);
}

/** @type {Shim} */
export default function json(_sandbox, { defer, match, mend }) {
  mend(JSON, "parse", (_self, args, original) => {
    const text = `${args[0]}`;
    let value;
    try {
      value = original(text);
    } catch (error) {
      throw error instanceof SyntaxError ? defer(error, "message", () => faultOf(text, match)) : error;
    }
    const revive = args[1];
    // The text is read apart from the reviver, whose errors are its own. Node 20 gives that two arguments.
    return typeof revive !== "function" ? value : original(text, /** @type {Callable} */ (function (key, item) {
      return Reflect.apply(revive, this, [key, item]);
    }));
  });
}
