// `node:url`. A path is converted only if no character of it needs an escape.

const { lack, partial } = require("bbcheck:host");

const PLAIN = /^(\/\.?[\w@+-][\w.@+-]*)+$/;
const global = /** @type {any} */ (globalThis);

/** @type {(name: string, path: string) => string} */
const plain = (name, path) => (PLAIN.test(path) ? path : lack(`it uses \`url.${name}\` on a path that the tracer cannot convert`));

module.exports = partial("url", {
  URL: global.URL,
  URLSearchParams: global.URLSearchParams,
  fileURLToPath: (/** @type {unknown} */ url) => plain("fileURLToPath", String(url).startsWith("file://") ? String(url).slice(7) : ""),
  /** @param {string} path */
  pathToFileURL(path) {
    const href = `file://${plain("pathToFileURL", path)}`;
    return partial("URL", { href, pathname: path, protocol: "file:", toString: () => href, valueOf: () => href });
  },
});
