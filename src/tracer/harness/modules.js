// Loads the files of a linked program: `require` for CommonJS, and namespaces with live bindings for ES modules.
// Whatever is asked of a module that is not there ends the run as inconclusive, and is never `undefined`.

/**
 * @param {(name: string, reason: string, isIo: boolean) => never} lack
 * @param {() => Record<string, any> | undefined} prelude
 */
export default function modules(lack, prelude) {
  const { create, defineProperty, keys, setPrototypeOf } = Object;
  const { ownKeys, getOwnPropertyDescriptor } = Reflect;

  /** @typedef {{ facts?: FileFacts, unit?: Unit, module?: { exports: any }, namespace?: any, live?: any, required?: any, isCopied?: boolean }} File */
  /** @type {File[]} */
  let files = [];
  /** @param {number} id */
  const fileOf = (id) => (files[id] ??= create(null));

  /** An object of which every read fails.
   * @type {(describe: (name: string) => string) => any} */
  const unknowable = (describe) => new Proxy({}, { get: (_, name) => lack("import", describe(String(name)), false) });
  const missing = unknowable((what) => `it uses ${what}`);
  const unlisted = unknowable((name) => `it imports \`${name}\` from a module whose exports are not all known yet`);

  /** A prototype with properties that Node has and the tracer does not.
   * @type {(owner: string, names: string[], parent: object | null) => object} */
  function lacking(owner, names, parent) {
    const prototype = create(parent);
    for (const name of names) {
      defineProperty(prototype, name, {
        get: () => lack(name, `it uses \`${owner}.${name}\`, which the tracer lacks`, false),
        set(value) {
          defineProperty(this, name, { value, writable: true });
        },
      });
    }
    return prototype;
  }
  const ofRequire = lacking("require", ["resolve", "cache", "extensions"], Function.prototype);
  const ofModule = lacking("module", ["id", "filename", "path", "paths", "children", "loaded", "require"], Object.prototype);
  const ofParent = lacking("module.parent", ["exports", "parent"], ofModule);
  const ofMeta = lacking("import.meta", ["resolve"], null);

  /** Stands in for a module that is no file: its names come from the prelude.
   * @param {string} specifier */
  function standIn(specifier) {
    const isIo = /^(node:)?(fs|net|https?|child_process|dgram|readline)\b/.test(specifier);
    /** @param {string} what */
    const fail = (what) => lack(specifier, `it imports ${what}\`${specifier}\`, which the tracer cannot load`, isIo);
    const whole = () => fail("");
    // Only a function can have its calls trapped, but `typeof` shows that it is one.
    return new Proxy(specifier.endsWith(".json") ? {} : function () {}, {
      get(_, name) {
        if (name === "__esModule") return true;
        const given = prelude();
        if (typeof name === "symbol") return whole();
        return given && name in given ? given[name] : fail(`\`${name}\` from `);
      },
      apply: whole,
      construct: whole,
      has: whole,
      ownKeys: whole,
      getOwnPropertyDescriptor: whole,
      getPrototypeOf: whole,
    });
  }

  /** What `import * as` gives. It exists before the file runs, so that a cycle can hold it.
   * @param {File} file */
  const namespaceOf = (file) => (file.namespace ??= create(unlisted));

  /** What `require` gives for an ES module.
   * @param {object} namespace */
  function marked(namespace) {
    if (!("default" in namespace)) return namespace;
    return create(Object.getPrototypeOf(namespace), { __esModule: { value: true, enumerable: true }, ...Object.getOwnPropertyDescriptors(namespace) });
  }

  /** What the code that `tsc` emits sees of a CommonJS file: its exports as they are at each use.
   * @param {File} file */
  const liveViewOf = (file) =>
    (file.live ??= new Proxy({}, {
      get(_, name) {
        const exports = file.module ? file.module.exports : unlisted;
        if (name !== "default") return exports[name];
        return exports?.__esModule ? missing["a default import whose meaning depends on how the file is compiled"] : exports;
      },
      has: (_, name) => name in Object(file.module?.exports),
      ownKeys: () => ownKeys(Object(file.module?.exports)),
      getOwnPropertyDescriptor(_, name) {
        const own = getOwnPropertyDescriptor(Object(file.module?.exports), name);
        return own && { ...own, configurable: true };
      },
    }));

  /** Node copies the exports of a CommonJS file when it is first imported.
   * @param {File} file */
  function copyExports(file) {
    const [exports, namespace] = [file.module?.exports, namespaceOf(file)];
    file.isCopied = true;
    const source = Object(exports);
    // A stand-in has no keys to list, and a name that is inherited or added later is looked up when it is used.
    for (const name of [...(standIns.has(source) ? [] : keys(source)), "default"].sort()) {
      defineProperty(namespace, name, { value: name === "default" ? exports : source[name], enumerable: true, configurable: true });
    }
    setPrototypeOf(namespace, new Proxy({}, { get: (_, name) => source[name] }));
  }
  const standIns = new WeakSet();

  /** Runs a file unless it has started, and gives its result.
   * @param {File} file */
  function start(file) {
    const { facts, unit } = file;
    if (file.module) return undefined;
    if (!facts || !unit) return missing["a file that cannot be loaded this early"];
    const module = (file.module = setPrototypeOf({ exports: {}, parent: create(ofParent) }, ofModule));
    /** @param {string} specifier */
    const targetOf = (specifier) => {
      const id = facts.targets[specifier];
      // A name that is computed may be that of a file, which would then run.
      if (id === undefined && !/^(node:)?\w/.test(specifier)) return missing[`\`${specifier}\`, a module whose name is computed`];
      return typeof id === "number" ? fileOf(id) : undefined;
    };
    /** @param {string} specifier */
    const require = (specifier) => {
      const target = targetOf(specifier);
      if (!target) {
        const absent = standIn(specifier);
        standIns.add(absent);
        return absent;
      }
      start(target);
      return target.facts?.isCommonjs ? target.module?.exports : (target.required ??= marked(namespaceOf(target)));
    };
    /** @type {() => unknown} */
    let result = () => undefined;
    const links = {
      /** @param {unknown} value */
      detach: (value) => value,
      missing,
      standIn,
      meta: facts.meta && setPrototypeOf(facts.meta, ofMeta),
      /** @param {() => unknown} get */
      give: (get) => (result = get),
      /** @type {(id: number, isCompiled: boolean) => object} */
      namespace: (id, isCompiled) => (isCompiled ? liveViewOf : namespaceOf)(fileOf(id)),
      /** @param {number} id */
      evaluate: (id) => evaluate(fileOf(id)),
      /** @type {(getters: [string, () => unknown][], isAll: boolean) => void} */
      offer(getters, isAll) {
        const namespace = namespaceOf(file);
        for (const [name, get] of getters) defineProperty(namespace, name, { get, enumerable: true });
        defineProperty(namespace, Symbol.toStringTag, { value: "Module" });
        if (isAll) Object.preventExtensions(setPrototypeOf(namespace, null));
      },
      /** `import()`.
       * @param {string} specifier */
      async load(specifier) {
        await undefined;
        const target = targetOf(specifier);
        return target ? evaluate(target) : lack(specifier, `it imports \`${specifier}\`, which the tracer cannot load`, false);
      },
      /** @param {string} name */
      exported(name) {
        if (!facts.isCommonjs && name in namespaceOf(file)) return namespaceOf(file)[name];
        return name === "default" && !module.exports.__esModule ? module.exports : module.exports[name];
      },
    };
    unit(links, module.exports, setPrototypeOf(require, ofRequire), module);
    return result();
  }

  /** Runs a file for an `import`.
   * @param {File} file */
  function evaluate(file) {
    start(file);
    if (file.facts?.isCommonjs && !file.isCopied) copyExports(file);
    return namespaceOf(file);
  }

  /** @type {(facts: FileFacts, unit: Unit) => File} */
  function define(facts, unit) {
    const file = fileOf(facts.id);
    file.facts = facts;
    file.unit = unit;
    return file;
  }

  return {
    define,
    /** @type {(facts: FileFacts, unit: Unit) => unknown} */
    run: (facts, unit) => start(define(facts, unit)),
    reset() {
      files = [];
    },
  };
}
