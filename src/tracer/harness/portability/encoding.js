// `TextEncoder` and `TextDecoder`, for UTF-8.

/** @type {Shim} */
export default function encoding({ fallShort }, { match, put, unworded }) {
  /** @type {(code: string, message: string) => TypeError} */
  const failure = (code, message) => Object.assign(new TypeError(message), { code });
  const misuse = () => unworded(failure("ERR_INVALID_ARG_TYPE", ""), "an argument is of the wrong type");
  /** @param {string} text */
  const bytesOf = (text) => Uint8Array.from(unescape(encodeURIComponent(text.toWellFormed())), (byte) => byte.charCodeAt(0));

  put(globalThis, "TextEncoder", class TextEncoder {
    get encoding() {
      return "utf-8";
    }
    get [Symbol.toStringTag]() {
      return "TextEncoder";
    }
    encode(text = "") {
      return bytesOf(`${text}`);
    }
    /** @type {(text: unknown, target: unknown) => { read: number, written: number }} */
    encodeInto(text, target) {
      if (typeof text !== "string" || !(target instanceof Uint8Array)) throw misuse();
      let [read, written] = [0, 0];
      for (const character of text) {
        const bytes = bytesOf(character);
        if (written + bytes.length > target.length) break;
        target.set(bytes, written);
        read += character.length;
        written += bytes.length;
      }
      return { read, written };
    }
  });

  /** For each first byte that narrows it, the range of the second. That rules out long forms, surrogates and what lies past Unicode.
   * @type {Record<number, number[]>} */
  const SECOND = { 0xe0: [0xa0, 0xbf], 0xed: [0x80, 0x9f], 0xf0: [0x90, 0xbf], 0xf4: [0x80, 0x8f] };
  const FOLLOWING = [0x80, 0xbf];

  put(globalThis, "TextDecoder", class TextDecoder {
    #isFatal;
    #keepsMark;
    /** The bytes of a character that is not yet whole.
     * @type {number[]} */
    #pending = [];
    #hasBegun = false;
    /** @param {any} [options] */
    constructor(label = "utf-8", options = undefined) {
      if (!match(/^utf-?8$/i, `${label}`)) fallShort(`it decodes ${label}, which the tracer cannot`);
      this.#isFatal = Boolean(options?.fatal);
      this.#keepsMark = Boolean(options?.ignoreBOM);
    }
    get encoding() {
      return "utf-8";
    }
    get fatal() {
      return this.#isFatal;
    }
    get ignoreBOM() {
      return this.#keepsMark;
    }
    get [Symbol.toStringTag]() {
      return "TextDecoder";
    }
    /** Gives up on the pending bytes. */
    #malformed() {
      this.#pending = [];
      if (!this.#isFatal) return "\ufffd";
      this.#hasBegun = false;
      throw failure("ERR_ENCODING_INVALID_ENCODED_DATA", "The encoded data was not valid for encoding utf-8");
    }
    /** The text that one more byte completes.
     * @type {(byte: number) => string} */
    #take(byte) {
      const pending = this.#pending;
      if (pending.length === 0) {
        if (byte < 0x80) return String.fromCharCode(byte);
        return byte < 0xc2 || byte > 0xf4 ? this.#malformed() : (pending.push(byte), "");
      }
      const range = (pending.length === 1 && SECOND[pending[0]]) || FOLLOWING;
      if (byte < range[0] || byte > range[1]) return this.#malformed() + this.#take(byte);
      const size = pending.push(byte);
      if (size < (pending[0] < 0xe0 ? 2 : pending[0] < 0xf0 ? 3 : 4)) return "";
      this.#pending = [];
      return String.fromCodePoint(pending.reduce((point, part, at) => (point << 6) | (part & (at > 0 ? 0x3f : 0x7f >> size)), 0));
    }
    /** @type {(input?: any, options?: any) => string} */
    decode(input = new Uint8Array(0), options = undefined) {
      const isView = ArrayBuffer.isView(input);
      if (!isView && !(input instanceof ArrayBuffer || input instanceof SharedArrayBuffer)) throw misuse();
      let text = "";
      for (const byte of isView ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength) : new Uint8Array(input)) text += this.#take(byte);
      if (!options?.stream && this.#pending.length > 0) text += this.#malformed();
      const dropsMark = !this.#hasBegun && !this.#keepsMark && text[0] === "\ufeff";
      this.#hasBegun = Boolean(options?.stream) && (this.#hasBegun || text !== "");
      return dropsMark ? text.slice(1) : text;
    }
  });
}
