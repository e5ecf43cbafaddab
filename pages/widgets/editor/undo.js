// The editor's undo history. A textarea's own goes back by single characters, and forgets all when its text is set.

/**
 * A text, and what is selected in it.
 * @typedef {{text: string, start: number, end: number}} EditorState
 */

const MOST_UNDO_STEPS = 200;
const PAUSE_MS = 1500;
const TYPING_KINDS = ["insertText", "insertCompositionText", "deleteContentBackward", "deleteContentForward"];

class UndoHistory {
  /** @type {EditorState[]} */
  past = [];
  /** @type {EditorState[]} */
  future = [];
  /** The last keystroke, which the next may join in one step. @type {{kind: string, caret: number, time: number} | null} */
  typing = null;

  /**
   * A run of typing is one step, until the caret is moved, the typist pauses, or a new line begins.
   * @param {EditorState} before
   * @param {EditorState} after
   * @param {string} kind The edit's `inputType`.
   */
  record(before, after, kind = "") {
    if (before.text === after.text) return;
    const { typing } = this;
    const time = performance.now();
    const joins = typing?.kind === kind && typing.caret === before.start && before.start === before.end && time - typing.time < PAUSE_MS;
    if (!joins) this.past = [...this.past, before].slice(-MOST_UNDO_STEPS);
    this.future = [];
    this.typing = TYPING_KINDS.includes(kind) ? { kind, caret: after.end, time } : null;
  }

  /**
   * The state one step back, or one step forward again, if there is one.
   * @param {EditorState} now
   * @param {boolean} forward
   */
  step(now, forward) {
    const [from, to] = forward ? [this.future, this.past] : [this.past, this.future];
    const state = from.pop();
    if (state) to.push(now);
    this.typing = null;
    return state;
  }
}
