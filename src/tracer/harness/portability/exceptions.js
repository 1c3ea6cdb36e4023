// `DOMException`, which the engine gives only to its first realm, and the errors of `atob` and `btoa`.

/** The names that have a number, from 1 on. */
const CODES = `IndexSize DOMStringSize HierarchyRequest WrongDocument InvalidCharacter NoDataAllowed NoModificationAllowed NotFound NotSupported
  InUseAttribute InvalidState Syntax InvalidModification Namespace InvalidAccess Validation TypeMismatch Security Network Abort URLMismatch
  QuotaExceeded Timeout InvalidNodeType DataClone`.split(/\s+/).map((name) => `${name}Error`);

/** @type {Shim} */
export default function exceptions(_sandbox, { match, mend, put, unworded }) {
  class DOMException extends Error {
    #name;
    #message;
    /** @param {any} options */
    constructor(message = "", options = "Error") {
      const isObject = typeof options === "object" && options !== null;
      super(undefined, isObject ? options : undefined);
      this.#message = `${message}`;
      this.#name = `${isObject ? options.name ?? "Error" : options}`;
    }
    get name() {
      return this.#name;
    }
    get message() {
      return this.#message;
    }
    get code() {
      return CODES.indexOf(this.#name) + 1;
    }
    get [Symbol.toStringTag]() {
      return "DOMException";
    }
  }
  put(globalThis, "DOMException", DOMException);

  for (const name of ["atob", "btoa"]) {
    mend(globalThis, name, (_self, args, original) => {
      if (args.length === 0) throw Object.assign(unworded(new TypeError(), "an argument is missing"), { code: "ERR_MISSING_ARGS" });
      const text = `${args[0]}`;
      try {
        return original(text);
      } catch {
        const error = new DOMException("Invalid character", "InvalidCharacterError");
        // Node has several wordings for text of the right characters in the wrong number.
        throw name === "btoa" || match(/[^A-Za-z\d+/=\t\n\f\r ]/, text) ? error : unworded(error, error.message);
      }
    });
  }
}
