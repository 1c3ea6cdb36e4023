// Loads the files of a linked program: `require` for CommonJS, and namespaces with live bindings for ES modules.
// Whatever is asked of a module that is not there ends the run as inconclusive, and is never `undefined`.

/**
 * @param {Sandbox} sandbox
 * @param {() => Record<string, any> | undefined} prelude
 */
export default function modules(sandbox, prelude) {
  const { lack, effect } = sandbox;
  const { create, defineProperty, keys, setPrototypeOf } = Object;
  const { apply, ownKeys, getOwnPropertyDescriptor } = Reflect;
  const Wrapper = Proxy;

  /** @typedef {{ facts?: FileFacts, unit?: Unit, module?: { exports: any }, namespace?: any, live?: any, whole?: any, required?: any, isCopied?: boolean, mock?: () => unknown }} File */
  /** @type {Record<number, File>} */
  let files = create(null);
  /** The files of packages and of Node's modules. Each is compiled when it is first used, and only once.
   * @type {Record<number, Library>} */
  let libraries = {};
  /** @type {Compile} */
  let compile;
  /** @param {number} id */
  function fileOf(id) {
    if (files[id] !== undefined) return files[id];
    const [library, file] = [libraries[id], (files[id] = create(null))];
    if (library !== undefined) {
      file.facts = library.facts;
      file.unit = /** @type {Unit} */ ((...args) => (library.unit ??= compiled(library))(...args));
    }
    return file;
  }

  /** @type {(library: Library) => Unit} */
  function compiled({ name, key }) {
    try {
      return compile(key)({ sandbox, hits: sandbox.hits, caught: sandbox.caught });
    } catch {
      return lack(`it imports ${name}, which the tracer's engine cannot compile`);
    }
  }

  /** What the tracer's own versions of Node's modules can ask of it. */
  const hostModule = {
    lack,
    effect,
    idle: sandbox.idle,
    get tests() {
      return sandbox.tests;
    },
    partial: (/** @type {string} */ owner, /** @type {Record<string, unknown>} */ parts) => sandbox.partial(owner, parts),
    lacking: (/** @type {string} */ name) => function () {
      lack(`it uses \`${name}\`, which the tracer lacks`);
    },
  };

  /** An object of which every read fails.
   * @type {(describe: (name: string) => string) => any} */
  const unknowable = (describe) => new Proxy({}, { get: (_, name) => lack(describe(String(name))) });
  const missing = unknowable((what) => `it uses ${what}`);
  const unlisted = unknowable((name) => `it imports \`${name}\` from a module whose exports are not all known yet`);

  /** A prototype with properties that Node has and the tracer does not.
   * @type {(owner: string, names: string[], parent: object | null) => object} */
  function lacking(owner, names, parent) {
    const prototype = create(parent);
    for (const name of names) {
      defineProperty(prototype, name, {
        get: () => lack(`it uses \`${owner}.${name}\`, which the tracer lacks`),
        set(value) {
          defineProperty(this, name, { value, writable: true });
        },
      });
    }
    return prototype;
  }
  const ofRequire = lacking("require", ["resolve", "cache", "extensions"], Function.prototype);
  const ofModule = lacking("module", ["id", "filename", "path", "paths", "children", "loaded"], Object.prototype);
  const ofParent = lacking("module.parent", ["exports", "parent", "require"], ofModule);
  const ofMeta = lacking("import.meta", ["resolve"], null);

  /** Stands in for a module that is no file of the project. A name comes from the prelude, or else from `library`.
   * @type {(specifier: string, outside: Outside | undefined, library: (() => any) | undefined) => any} */
  function standIn(specifier, outside, library) {
    /** @param {string} what */
    const fail = (what) => lack(`it imports ${what}\`${specifier}\`, which the tracer cannot load`);
    /** @type {(trap: keyof typeof Reflect) => Callable} */
    const whole = (trap) => (_, ...args) => {
      const result = library ? /** @type {Callable} */ (Reflect[trap])(library(), ...(trap === "construct" && args[1] === proxy ? [args[0]] : args)) : fail("");
      return trap === "getOwnPropertyDescriptor" && result ? { ...result, configurable: true } : result;
    };
    /** @type {(name: string, local: string) => unknown} */
    function member(name, local) {
      const given = prelude();
      if (given && local in given) return sandbox.spy ? sandbox.spy.watched(given[local], local) : given[local];
      if (library) return library()[name];
      const absent = () => fail(`\`${local}\` from `);
      if (outside?.io.includes(name) || (outside?.isAllIo && /^[a-z]/.test(name) && !DATA.includes(name))) return ioFunction(`${specifier}.${name}`, absent);
      if (name === "default" && outside?.isNodes) return proxy;
      return sandbox.spy ? sandbox.spy.absent(specifier, name, local, absent) : absent();
    }
    // Only a function can have its calls trapped, but `typeof` shows that it is one.
    const isRecord = specifier.endsWith(".json") || (!library && outside?.isNodes && !["assert", "events", "stream", "test"].includes(specifier.replace("node:", "")));
    /** @type {any} */
    const proxy = new Proxy(isRecord ? {} : function () {}.bind(undefined), {
      get: (_, name) => (name === MEMBER ? member : name === WHOLE ? (library ?? (() => (outside?.isNodes ? proxy : fail(""))))() : name === "__esModule" && !library ? true : typeof name === "symbol" ? whole("get")(_, name) : member(name, name)),
      apply: whole("apply"),
      construct: whole("construct"),
      has: whole("has"),
      ownKeys: whole("ownKeys"),
      getOwnPropertyDescriptor: whole("getOwnPropertyDescriptor"),
      getPrototypeOf: whole("getPrototypeOf"),
    });
    standIns.add(proxy);
    return proxy;
  }
  const [MEMBER, WHOLE] = [Symbol("member"), Symbol("whole")];
  /** The members of Node's modules for I/O that are no functions. */
  const DATA = ["constants", "devNull"];

  /** A function that does I/O, or a group of them. To hold one is harmless.
   * @type {(name: string, fail: () => never) => Callable} */
  const ioFunction = (name, fail) =>
    new Proxy(() => {}, {
      apply: () => (effect("io", name), fail()),
      get: (_, key) => (name.endsWith(".promises") && typeof key === "string" ? ioFunction(`${name}.${key}`, fail) : fail()),
    });

  /** What `import * as` gives. It exists before the file runs, so that a cycle can hold it.
   * @param {File} file */
  const namespaceOf = (file) => (file.namespace ??= create(unlisted));

  /** A namespace as code sees it that takes all of it. Node lists only the names that it finds in the text of CommonJS.
   * @param {File} file */
  const wholeOf = (file) =>
    (file.whole ??= new Proxy(create(null), {
      get: (_, name) => namespaceOf(file)[name],
      has: (_, name) => name in listed(file),
      ownKeys: () => ownKeys(listed(file)),
      getOwnPropertyDescriptor: (_, name) =>
        Object.hasOwn(listed(file), name) ? { value: namespaceOf(file)[name], writable: true, enumerable: typeof name === "string", configurable: true } : undefined,
      // A test runner lets a test replace an export.
      set: (_, name, value) => Boolean(sandbox.tests?.hasRunner) && Reflect.defineProperty(namespaceOf(file), name, { value }),
      defineProperty: () => false,
      deleteProperty: (_, name) => !(name in namespaceOf(file)),
    }));
  /** @type {(file: File) => object} */
  function listed(file) {
    const isFound = (/** @type {string} */ name) => name === "default" || file.facts?.plainExports.includes(name);
    return !file.facts?.isCommonjs || keys(namespaceOf(file)).every(isFound) ? namespaceOf(file) : missing["the list of what CommonJS exports in ways that Node may not find"];
  }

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

  /** A file that has run, and has these exports. With `__esModule`, they are those of an ES module.
   * @type {(exports: any, file?: File) => File} */
  function holding(exports, file = create(null)) {
    [file.module, file.required, file.live] = [{ exports }, exports, undefined];
    copyExports(file);
    if (exports?.__esModule) defineProperty(file.namespace, "default", { value: exports.default });
    file.live = file.namespace;
    return file;
  }

  /** Runs a file unless it has started, and gives its result.
   * @param {File} file */
  function start(file) {
    const { facts, unit } = file;
    if (file.module) return undefined;
    if (file.mock) return void holding(file.mock(), file);
    if (!facts || !unit) return missing["a file that the tracer cannot load, or not this early"];
    if (facts.side !== "candidate") sandbox.tests?.beforeLibrary();
    const module = (file.module = setPrototypeOf({ exports: {}, parent: create(ofParent) }, ofModule));
    /** @param {string} specifier */
    const targetOf = (specifier) => {
      const id = facts.targets[specifier];
      // A name that is computed may be that of a file, which would then run.
      if (id === undefined && !/^(node:)?\w/.test(specifier)) return missing[`\`${specifier}\`, a module whose name is computed`];
      return typeof id === "number" ? fileOf(id) : undefined;
    };
    /** A module from outside the project. The prelude's names come first, unless a library asks.
     * @type {(specifier: string, get: (file: File) => any) => any} */
    const outer = (specifier, get) => {
      if (specifier === "bbcheck:host" && facts.isLibrary) return hostModule;
      const outside = facts.outside[specifier];
      const replaced = sandbox.tests?.replacement(specifier, facts);
      if (replaced) return get(holding(replaced()));
      const id = outside?.[get === required ? "required" : "imported"];
      // Tests have to pass as a whole, and on Node this import would throw.
      if (typeof id !== "number" && facts.side && !outside?.isNodes && !outside?.isShadowed) lack(`it imports \`${specifier}\`, which is not installed or cannot be loaded`);
      if (typeof id !== "number") return standIn(specifier, outside, undefined);
      const exports = () => {
        const all = get(fileOf(id));
        if (facts.side === "candidate") sandbox.tests?.share(fileOf(id).facts?.isCommonjs ? fileOf(id).module?.exports : all, specifier);
        return all;
      };
      return outside.isShadowed ? standIn(specifier, outside, exports) : exports();
    };
    /** @param {string} specifier */
    const require = (specifier) => {
      const target = targetOf(specifier);
      return target ? required(target) : outer(specifier, required);
    };
    /** @type {Record<string, any>} */
    const imported = create(null);
    /** @param {string} specifier */
    const external = (specifier) => (imported[specifier] ??= outer(specifier, facts.isCompiled ? asCompiled : evaluate));
    /** @type {() => unknown} */
    let result = () => undefined;
    const links = {
      /** @param {unknown} value */
      detach: (value) => value,
      missing,
      /** The file as a test runner's `mock` and its like see it.
       * @type {() => Importer} */
      importer: () => ({
        mock(specifier, make) {
          const target = targetOf(specifier);
          if (target?.module) lack(`it mocks \`${specifier}\` after it has loaded, which the tracer cannot follow`);
          if (target) target.mock = make;
          return target !== undefined;
        },
        actual(specifier) {
          const target = targetOf(specifier);
          const id = facts.outside[specifier]?.required;
          if (target) return required(target.mock ? { facts: target.facts, unit: target.unit } : target);
          return typeof id === "number" ? required(fileOf(id)) : standIn(specifier, facts.outside[specifier], undefined);
        },
        has: (specifier) => typeof facts.targets[specifier] === "number",
        require,
      }),
      beMain: () => defineProperty(require, "main", { value: module }),
      /** The operand of `typeof`. @param {any} value */
      known: (value) => (standIns.has(value) ? value[WHOLE] : value),
      /** An `export default` that has no name. @param {any} value */
      named: (value) => (typeof value === "function" && getOwnPropertyDescriptor(value, "name")?.value === "$bb$default" ? defineProperty(value, "name", { value: "default" }) : value),
      /** @param {number} id */
      whole: (id) => wholeOf(fileOf(id)),
      external,
      /** The prelude has no default export, so the name that the file chose is looked up.
       * @type {(specifier: string, local: string) => object} */
      outer: (specifier, local) => ({
        get all() {
          return external(specifier);
        },
        get default() {
          const all = external(specifier);
          return standIns.has(all) ? all[MEMBER]("default", local) : all.default;
        },
      }),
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
        for (const [name, get] of getters) defineProperty(namespace, name, { get, enumerable: true, configurable: sandbox.tests?.hasRunner });
        defineProperty(namespace, Symbol.toStringTag, { value: "Module" });
        if (isAll) Object.preventExtensions(setPrototypeOf(namespace, null));
      },
      /** `import()`.
       * @param {string} specifier */
      async load(specifier) {
        await undefined;
        const target = targetOf(specifier);
        if (target) return evaluate(target), wholeOf(target);
        const outside = facts.outside[specifier];
        return typeof outside?.imported === "number" ? external(specifier) : lack(`it imports \`${specifier}\`, which the tracer cannot load`);
      },
      /** @param {string} name */
      exported(name) {
        if (!facts.isCommonjs && name in namespaceOf(file)) return namespaceOf(file)[name];
        return name === "default" && !module.exports.__esModule ? module.exports : module.exports[name];
      },
      exportsObject: () => module.exports,
      /** A function that is a property of `module.exports` is called on that.
       * @param {Function} entry */
      asMethod(entry) {
        const holder = module.exports;
        const isObject = typeof holder === "function" || (typeof holder === "object" && holder !== null);
        if (typeof entry !== "function" || !facts.isCommonjs || !isObject || standIns.has(holder)) return entry;
        const names = ownKeys(holder);
        for (let at = 0; at < names.length; at++) {
          if (getOwnPropertyDescriptor(holder, names[at])?.value !== entry) continue;
          return new Wrapper(entry, { apply: (_, receiver, args) => apply(entry, receiver ?? holder, args) });
        }
        return entry;
      },
    };
    defineProperty(module, "require", { value: require, writable: true });
    unit(links, module.exports, setPrototypeOf(require, ofRequire), module, facts.meta?.filename, facts.meta?.dirname);
    return result();
  }

  /** Runs a file for a `require`.
   * @param {File} file */
  function required(file) {
    start(file);
    return file.facts?.isCommonjs ? file.module?.exports : (file.required ??= marked(namespaceOf(file)));
  }

  /** Runs a file for an `import` that may have been compiled to a `require`.
   * @param {File} file */
  const asCompiled = (file) => (start(file), file.facts?.isCommonjs ? liveViewOf(file) : namespaceOf(file));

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
    library: (/** @type {number} */ id) => required(fileOf(id)),
    /** @type {(text: string, given: Compile) => void} */
    install(text, given) {
      /** For each global that a library gives: its id, and whether it is all of that or a member of its name.
       * @type {{ libraries: Record<number, Library>, globals: Record<string, [number, boolean]> }} */
      const parts = JSON.parse(text);
      [libraries, compile] = [parts.libraries, given];
      for (const [name, [id, isWhole]] of Object.entries(parts.globals)) {
        /** @param {unknown} value */
        const set = (value) => void defineProperty(globalThis, name, { value, writable: true });
        const get = () => {
          const all = required(fileOf(id));
          sandbox.tests?.share(all, name);
          return isWhole ? all : all[name];
        };
        defineProperty(globalThis, name, { get, set, configurable: true });
      }
    },
    reset() {
      files = create(null);
    },
    /** Has the project's files run again when they are next asked for. */
    forget() {
      for (const id in files) {
        const { facts, unit, mock } = files[id];
        if (facts?.side) files[id] = { facts, unit, mock };
      }
    },
  };
}
