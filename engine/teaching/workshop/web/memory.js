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

/** Choices that were once worded otherwise, by their old words, which a browser may still hold. @type {Map<unknown, string>} */
const REWORDED = new Map([
  ["Both orders give the right sum", "In both orders"],
  ["Only all in step does", "Only when all threads run in step"],
  ["Only one at a time does", "Only when threads run one at a time"],
  ["Neither does", "In neither order"],
  ["It reaches for memory that it does not have", "It reads or writes outside an array"],
]);

class Memory {
  static PREFIX = "reduction-lab-tour/";

  /** @type {Map<string, Notes>} What the storage refused: a file may be denied it, and it can be full. */
  unsaved = new Map();

  /** @type {Map<string, Notes> | null} While presenting, the notes that were made in front of the audience. */
  onStage = null;

  /**
   * A presentation shows nothing of a rehearsal. Only the stop on show may be carried into it.
   * @param {boolean} on
   * @param {string} [carried]
   */
  present(on, carried) {
    this.onStage = on ? new Map(carried ? [[carried, this.stored(carried)]] : []) : null;
  }

  /**
   * The notes to show.
   * @param {string} stop
   * @returns {Notes}
   */
  of(stop) {
    const stored = this.stored(stop);
    return this.onStage ? { earlier: stored.earlier, ...this.onStage.get(stop) } : stored;
  }

  /**
   * @param {string} stop
   * @returns {Notes}
   */
  stored(stop) {
    /** @type {(key: string, value: unknown) => unknown} */
    const reworded = (key, value) => (["guess", "predicted"].includes(key) && REWORDED.get(value)) || value;
    try {
      return this.unsaved.get(stop) ?? { ...JSON.parse(localStorage.getItem(Memory.PREFIX + stop) ?? "{}", reworded) };
    } catch {
      return {};
    }
  }

  /**
   * @param {string} stop
   * @param {Notes} changes
   */
  note(stop, changes) {
    const [shown, stored] = [this.of(stop), this.stored(stop)];
    const notes = { ...stored, ...changes };
    // A presentation replaces neither the rehearsal's code, which is put aside, nor its prediction.
    if (changes.code !== undefined && stored.code && shown.code === undefined) notes.earlier = [stored.code, ...(notes.earlier ?? [])];
    if (stored.predicted !== undefined) Object.assign(notes, { predicted: stored.predicted, done: stored.done ?? notes.done });
    this.onStage?.set(stop, { ...shown, ...changes, earlier: notes.earlier });
    this.keep(stop, notes);
  }

  /**
   * Typed code is never forgotten.
   * @param {string} stop
   */
  forgetAnswers(stop) {
    const { code, earlier } = this.stored(stop);
    this.onStage?.delete(stop);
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
