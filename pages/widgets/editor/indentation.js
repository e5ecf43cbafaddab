// What Tab, Shift+Tab, Enter and a closing brace do to the editor's text. Each gives the state that follows.

const INDENT = "    ";

/** @param {string} text @param {number} place */
const lineStart = (text, place) => text.slice(0, place).lastIndexOf("\n") + 1;

/** The indentation of the line at a place. @param {string} text @param {number} place */
const indentationAt = (text, place) => text.slice(lineStart(text, place), place).match(/^[ \t]*/)?.[0] ?? "";

/**
 * Puts `typed` in the place of the selection, or of everything from `from` to the selection's end.
 * @param {EditorState} state
 * @param {string} typed
 * @returns {EditorState}
 */
function withTyped({ text, start, end }, typed, from = start) {
  const caret = from + typed.length;
  return { text: text.slice(0, from) + typed + text.slice(end), start: caret, end: caret };
}

/** A new line is indented like the one before, and further after a colon or an opening brace. @param {EditorState} state */
function withNewLine(state) {
  const { text, start } = state;
  const opens = /[:{]\s*$/.test(text.slice(lineStart(text, start), start));
  return withTyped(state, `\n${indentationAt(text, start)}${opens ? INDENT : ""}`);
}

/**
 * Moves the selected lines in or out. The caret, or the selection, stays on the same characters.
 * @param {EditorState} state
 * @param {boolean} outwards
 * @returns {EditorState}
 */
function withIndentation(state, outwards) {
  const { text, start, end } = state;
  if (!outwards && start === end) return withTyped(state, INDENT);
  const first = lineStart(text, start);
  const last = `${text}\n`.indexOf("\n", Math.max(start, end - 1));
  /** @param {string} lines */
  const moved = (lines) => (outwards ? lines.replace(/^( {1,4}|\t)/gm, "") : lines.replace(/^(?=.)/gm, INDENT));
  /** @param {number} place */
  const follow = (place) => first + moved(text.slice(first, place)).length;
  return { text: text.slice(0, first) + moved(text.slice(first, last)) + text.slice(last), start: follow(start), end: follow(end) };
}

/**
 * A closing brace that begins a line is put level with the line of its opening brace. Null for any other.
 * @param {EditorState} state
 */
function withClosingBrace(state) {
  const { text, start } = state;
  const first = lineStart(text, start);
  if (text.slice(first, start).trim()) return null;
  const opened = [];
  for (const found of text.slice(0, start).matchAll(/\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|[{}]/g)) {
    if (found[0] === "{") opened.push(found.index);
    if (found[0] === "}") opened.pop();
  }
  const opening = opened.at(-1);
  return opening === undefined ? null : withTyped(state, `${indentationAt(text, opening)}}`, first);
}
