// Seeded choices.

/** A SplitMix generator on 32 bits. Each program has its own, so that one can be drawn again without the others. */
export class Random {
  /** @param {number[]} seeds */
  constructor(...seeds) {
    /** @type {number} */
    this.state = 0;
    for (const seed of seeds) this.state = Math.floor(this.next() * 2 ** 32) ^ seed;
  }

  /** @type {() => number} */
  next() {
    let bits = (this.state = (this.state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  }

  /** @type {(low: number, high: number) => number} */
  between(low, high) {
    return low + Math.floor(this.next() * (high - low + 1));
  }

  /** @type {(probability: number) => boolean} */
  chance(probability) {
    return this.next() < probability;
  }

  /** @type {<T>(options: readonly T[]) => T} */
  pick(options) {
    return options[this.between(0, options.length - 1)];
  }
}
