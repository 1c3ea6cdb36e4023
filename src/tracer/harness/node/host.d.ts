// What the tracer supplies to the files that stand in for Node's modules.

declare module "bbcheck:host" {
  /** Only while a test program runs. */
  export const tests: Tests | undefined;
  /** Ends the run as inconclusive. */
  export function lack(reason: string): never;
  export function effect(kind: "io" | "clock" | "memory", name: string): void;
  /** An object of which any other member ends the run as inconclusive. */
  export function partial(owner: string, parts: Record<string, unknown>): any;
  /** A function that ends the run as inconclusive when it is called or constructed. */
  export function lacking(name: string): Callable;
}

declare module "bbcheck:values" {
  export default function values(): Values;
}

declare module "node:assert";
declare module "node:buffer";
declare module "node:timers/promises";
declare module "node:util/types";
