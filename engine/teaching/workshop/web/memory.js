// What the reader has chosen and typed at each stop. It is in the browser's storage, which every tab shares.

/**
 * @typedef {object} Notes
 * @property {string} [guess] The choice that stands at a question.
 * @property {string | null} [predicted] The guess when the run was first seen, or null if there was none.
 * @property {"right" | "missed" | "seen" | "passed"} [done]
 * @property {boolean} [writing] Whether an exercise is answered in the editor.
 * @property {string} [edit] The letter of the edit that was last run, or "" for the starter.
 * @property {string} [marked] The typed code that was last sent for marking.
 * @property {string} [code] What stands in the editor.
 * @property {string[]} [earlier] Typed code that was put aside, the latest first.
 * @property {number} [hints] How many have been asked for.
 */

class Memory {
  static PREFIX = "reduction-lab-tour/";

  /** @type {Map<string, Notes>} What the storage refused: a file may be denied it, and it can be full. */
  unsaved = new Map();

  /**
   * @param {string} stop
   * @returns {Notes}
   */
  of(stop) {
    try {
      return this.unsaved.get(stop) ?? { ...JSON.parse(localStorage.getItem(Memory.PREFIX + stop) ?? "{}") };
    } catch {
      return {};
    }
  }

  /**
   * @param {string} stop
   * @param {Notes} changes
   */
  note(stop, changes) {
    this.keep(stop, { ...this.of(stop), ...changes });
  }

  /**
   * Typed code is never forgotten.
   * @param {string} stop
   */
  forgetAnswers(stop) {
    const { code, earlier } = this.of(stop);
    this.keep(stop, { code, earlier });
  }

  /**
   * @param {string} stop
   * @param {Notes} notes
   */
  keep(stop, notes) {
    try {
      localStorage.setItem(Memory.PREFIX + stop, JSON.stringify(notes));
      this.unsaved.delete(stop);
    } catch {
      this.unsaved.set(stop, notes);
    }
  }
}
