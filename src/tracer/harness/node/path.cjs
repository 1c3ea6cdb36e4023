// `node:path`, as it is on POSIX systems.

"use strict";

const { lack, lacking } = require("bbcheck:host");
const { checkObject, checkType, unsupported } = require("./errors.cjs");

/** The segments that are left once `.` and `..` are applied.
 * @param {string} path */
function segmentsOf(path) {
  /** @type {string[]} */
  const kept = [];
  for (const segment of path.split("/")) {
    if (segment === "" || segment === ".") continue;
    if (segment !== "..") kept.push(segment);
    else if (kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (path[0] !== "/") kept.push(segment);
  }
  return kept;
}

/** The bounds of the last segment, without the slashes after it.
 * @param {string} path */
function lastSegment(path) {
  checkType(path, "path", "string");
  let end = path.length;
  while (path[end - 1] === "/") end--;
  return [end === 0 ? 0 : path.lastIndexOf("/", end - 1) + 1, end];
}

/** @type {(name: string) => never} */
const needsFolder = (name) => lack(`\`path.${name}\` depends on the working directory, which the tracer lacks`);

/** @param {string} path */
function normalize(path) {
  const root = isAbsolute(path) ? "/" : "";
  const body = segmentsOf(path).join("/") || (root ? "" : ".");
  return root + body + (body && path.endsWith("/") ? "/" : "");
}

/** @param {string} path */
function isAbsolute(path) {
  checkType(path, "path", "string");
  return path[0] === "/";
}

/** @param {string[]} paths */
function join(...paths) {
  for (const path of paths) checkType(path, "path", "string");
  return normalize(paths.filter(Boolean).join("/"));
}

/** @param {string[]} paths */
function resolve(...paths) {
  for (let at = paths.length - 1; at >= 0; at--) {
    checkType(paths[at], `paths[${at}]`, "string");
    if (paths[at][0] === "/") return `/${segmentsOf(paths.slice(at).join("/")).join("/")}`;
  }
  return needsFolder("resolve");
}

/** @type {(from: string, to: string) => string} */
function relative(from, to) {
  checkType(from, "from", "string");
  checkType(to, "to", "string");
  if (from === to) return "";
  const [source, target] = [segmentsOf(from), segmentsOf(to)];
  // The working directory cancels out between two paths that stay inside it.
  if (isAbsolute(from) !== isAbsolute(to) || source[0] === ".." || target[0] === "..") needsFolder("relative");
  let shared = 0;
  while (shared < source.length && source[shared] === target[shared]) shared++;
  return [...source.slice(shared).fill(".."), ...target.slice(shared)].join("/");
}

/** @param {string} path */
function dirname(path) {
  const [start] = lastSegment(path);
  if (start <= 1) return path[0] === "/" ? "/" : ".";
  return start === 2 && path[0] === "/" ? "//" : path.slice(0, start - 1);
}

/** @type {(path: string, suffix?: string) => string} */
function basename(path, suffix) {
  if (suffix !== undefined) checkType(suffix, "suffix", "string");
  const [start, end] = lastSegment(path);
  const base = path.slice(start, end);
  if (!suffix || suffix.length > path.length) return base;
  if (suffix === path) return "";
  if (base.length > suffix.length && base.endsWith(suffix)) return base.slice(0, -suffix.length);
  // Node keeps the last slashes when the name runs out in the middle of the suffix.
  return suffix.length > base.length && suffix.endsWith(base) ? path.slice(start) : base;
}

/** @param {string} path */
function extname(path) {
  const base = basename(path);
  const dot = base.lastIndexOf(".");
  return dot <= 0 || base === ".." ? "" : base.slice(dot);
}

/** @param {string} path */
function parse(path) {
  const [start, end] = lastSegment(path);
  const [root, base] = [path[0] === "/" ? "/" : "", path.slice(start, end)];
  // Right under the root, Node takes the second dot of `..` for an extension.
  const ext = start === 1 && base === ".." ? "." : extname(path);
  return { root, dir: start > 1 ? path.slice(0, start - 1) : root, base, ext, name: base.slice(0, base.length - ext.length) };
}

/** @param {Record<string, string | undefined>} parts */
function format(parts) {
  checkObject(parts, "pathObject");
  const { root, dir, base, name, ext } = parts;
  const folder = dir || root;
  const file = base || `${name || ""}${ext && ext[0] !== "." ? "." : ""}${ext || ""}`;
  return folder ? `${folder}${folder === root ? "" : "/"}${file}` : file;
}

/** @param {unknown} path */
const toNamespacedPath = (path) => path;

const functions = { resolve, normalize, isAbsolute, join, relative, toNamespacedPath, dirname, basename, extname, format, parse, matchesGlob: lacking("path.matchesGlob") };
/** @type {Record<string, unknown>} */
const win32 = {};
for (const name of Object.keys(functions)) win32[name] = () => unsupported(`\`path.win32.${name}\``);
/** @type {Record<string, unknown>} */
const posix = { ...functions, sep: "/", delimiter: ":", win32 };
Object.assign(win32, { sep: "\\", delimiter: ";", win32, posix, _makeLong: win32.toNamespacedPath });
module.exports = Object.assign(posix, { posix, _makeLong: toNamespacedPath });
