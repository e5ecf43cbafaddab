// The counters beside a picture, and what they mean. Only those that are the point show until the reader asks.

/** @typedef {{ key: string, name: string, meaning: string, worst: boolean, point: boolean }} Count */

/** The counters that an overlay is about. @type {Record<string, string[]>} */
const COUNTS_OF_OVERLAY = {
  warps: ["divergent_warps"],
  banks: ["bank_conflict_ways"],
  memory: ["sectors"],
};

class Counters {
  /** @param {Count[]} counts @param {number[]} totals */
  constructor(counts, totals) {
    /** @type {HTMLElement[]} */
    this.tallies = counts.map(() => html("b"));
    /** @type {HTMLElement[]} */
    this.entries = counts.map(({ name, meaning, worst }, index) => {
      const total = html("span", {}, worst ? `now, at most ${grouped(totals[index])}` : `now, ${grouped(totals[index])} in all`);
      return html("div", { title: meaning }, html("dt", {}, name), html("dd", {}, this.tallies[index], total));
    });
    this.element = html("dl", { class: "rl-counts" }, ...this.entries);
  }

  /** @param {boolean[]} counted Which counters to show. @param {number[] | undefined} numbers This step's. */
  show(counted, numbers) {
    this.element.hidden = !counted.includes(true);
    this.entries.forEach((entry, index) => {
      entry.hidden = !counted[index];
      this.tallies[index].textContent = numbers ? grouped(numbers[index]) : "–";
    });
  }
}

class Meanings {
  /** @param {Count[]} counts */
  constructor(counts) {
    /** @type {HTMLElement[]} */
    this.entries = counts.map(({ name, meaning }) => html("p", {}, html("b", {}, `${name}. `), meaning));
    this.element = html("div", { class: "rl-meanings" }, ...this.entries);
  }

  /** @param {boolean[]} counted @param {HTMLElement} parent */
  show(counted, parent) {
    if (this.element.parentElement !== parent) parent.append(this.element);
    this.element.hidden = !counted.includes(true);
    this.entries.forEach((entry, index) => (entry.hidden = !counted[index]));
  }
}
