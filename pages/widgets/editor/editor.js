// A transparent textarea over a coloured copy of its text: typing and selection stay the browser's own.
const MOST_COLOURED = 60000;

const words = (list) => `\\b(?:${list.split(" ").join("|")})\\b`;
const NUMBER = String.raw`\b(?:0x[\da-fA-F]+|\d+\.?\d*(?:[eE][-+]?\d+)?)\w*`;
const STRING = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const grammar = (muted, literal, keyword, written) =>
  new RegExp(`(?<muted>${muted})|(?<literal>${literal})|(?<keyword>${keyword})|(?<written>${written})`, "g");
const PYTHON = grammar(
  "#.*",
  `"""[^]*?"""|'''[^]*?'''|${STRING}|${NUMBER}`,
  words("and as assert break class continue def elif else False for from if import in is lambda None not or pass return True while with"),
  String.raw`@[\w.]+|\bcuda\.[\w.]+`,
);
const CPP = grammar(
  String.raw`//.*|/\*[^]*?\*/`,
  `${STRING}|${NUMBER}`,
  String.raw`#\s*[a-z]+|` +
    words("auto bool break case char class const constexpr continue do double else extern false float for if inline int long namespace return short size_t sizeof static struct switch template true typedef typename unsigned using void volatile while"),
  String.raw`\b(?:__\w+|atomic\w+|threadIdx|blockIdx|blockDim|gridDim|warpSize)\b`,
);

function make(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** One element a line, each holding its coloured pieces. */
function colouredLines(text) {
  const lines = [make("div", "rl-editor-line")];
  const add = (piece, colour) =>
    piece.split("\n").forEach((part, index) => {
      if (index) lines.push(make("div", "rl-editor-line"));
      if (part) lines.at(-1).append(colour ? make("span", `rl-${colour}`, part) : part);
    });
  const language = /^\s*(def \w+\(|@\w|from \w+ import|import \w)/m.test(text) && !text.includes("__global__") ? PYTHON : CPP;
  let at = 0;
  for (const found of text.slice(0, MOST_COLOURED).matchAll(language)) {
    add(text.slice(at, found.index));
    add(found[0], Object.keys(found.groups).find((name) => found.groups[name] !== undefined));
    at = found.index + found[0].length;
  }
  add(text.slice(at));
  return lines;
}

class Editor {
  constructor(parent) {
    this.area = make("textarea", "");
    Object.assign(this.area, { wrap: "off", spellcheck: false, ariaLabel: "Your kernel" });
    this.area.setAttribute("autocapitalize", "off");
    this.copy = make("div", "rl-editor-copy");
    this.gutter = make("div", "rl-editor-gutter");
    this.copy.ariaHidden = this.gutter.ariaHidden = "true";
    const box = make("div", "rl-editor");
    box.append(this.copy, this.area, this.gutter);
    parent.append(box);

    this.history = new UndoHistory();
    this.area.addEventListener("beforeinput", (event) => this.beforeEdit(event));
    this.area.addEventListener("input", (event) => this.edited(event));
    this.area.addEventListener("scroll", () => this.follow());
    this.area.addEventListener("blur", () => this.send());
    this.area.addEventListener("keydown", (event) => this.pressed(event));
  }

  /** The page's text replaces the reader's only when its version changes: a starter, a file, a repair. */
  update({ data, setStateValue, setTriggerValue }) {
    Object.assign(this, { data, setStateValue, setTriggerValue });
    this.area.placeholder = data.placeholder;
    if (this.version !== data.version) {
      const replaced = { text: data.text, start: 0, end: 0 };
      if (this.version !== undefined) this.history.record(this.state, replaced);
      this.version = data.version;
      this.sent = data.text;
      if (data.text !== this.area.value) {
        this.state = this.before = replaced;
        this.area.scrollTo(0, 0);
      }
    }
    this.draw();
    const marks = JSON.stringify(data.marks);
    if (marks !== this.shownMarks) this.reveal();
    this.shownMarks = marks;
  }

  get state() {
    const { value: text, selectionStart: start, selectionEnd: end } = this.area;
    return { text, start, end };
  }

  set state({ text, start, end }) {
    this.area.value = text;
    this.area.setSelectionRange(start, end);
  }

  beforeEdit(event) {
    this.before = this.state;
    if (!event.isTrusted) return;
    const closed = event.inputType === "insertText" && event.data === "}" && withClosingBrace(this.state);
    if (closed) this.change(closed, "insertText");
    else if (event.inputType.startsWith("history")) this.undo(event.inputType === "historyRedo");
    else return;
    event.preventDefault();
  }

  edited({ inputType = "" }) {
    if (!inputType.startsWith("history")) this.history.record(this.before, this.state, inputType);
    this.before = this.state;
    this.draw();
    if (inputType !== "insertFromPaste") return;
    this.send();
    // After this event, the browser scrolls to the end of the last pasted line.
    requestAnimationFrame(() => (this.area.scrollLeft = 0));
  }

  /** Makes an edit, with the events that typing would cause. */
  change(state, inputType) {
    if (state.text === this.area.value) return;
    const announce = (type) => this.area.dispatchEvent(new InputEvent(type, { bubbles: true, inputType }));
    const { scrollTop } = this.area;
    announce("beforeinput");
    this.state = state;
    this.area.scrollTo(0, scrollTop);
    announce("input");
    this.showLine(state.text.slice(0, state.end).split("\n").length);
  }

  undo(forward = false) {
    const state = this.history.step(this.state, forward);
    if (state) this.change(state, forward ? "historyRedo" : "historyUndo");
  }

  /** Scrolls as little as will show the whole of a line. */
  showLine(line) {
    const { offsetTop, offsetHeight } = this.copy.children[line - 1];
    const lowest = offsetTop + 2 * offsetHeight - this.area.clientHeight;
    this.area.scrollTop = Math.max(lowest, Math.min(this.area.scrollTop, offsetTop - offsetHeight));
  }

  send() {
    if (this.sent === this.area.value) return;
    this.sent = this.area.value;
    this.setStateValue("edit", { text: this.sent, version: this.version });
  }

  /** A mark stays for as long as its line reads as it did when it was checked. */
  draw() {
    const texts = this.area.value.split("\n");
    const lines = colouredLines(this.area.value);
    const numbers = lines.map((_, index) => make("div", "", index + 1));
    for (const { line, code, label, message, main } of this.data.marks) {
      if (texts[line - 1] !== code) continue;
      lines[line - 1].classList.add(main ? "marked" : "related");
      lines[line - 1].append(make("span", "rl-editor-label", label));
      numbers[line - 1].className = "marked";
      numbers[line - 1].title += `${message}\n`;
    }
    this.copy.replaceChildren(...lines);
    this.gutter.replaceChildren(...numbers);
    this.follow();
  }

  follow() {
    this.copy.style.translate = `${-this.area.scrollLeft}px ${-this.area.scrollTop}px`;
    this.gutter.style.translate = `0 ${-this.area.scrollTop}px`;
  }

  reveal() {
    const first = this.copy.children[(this.data.marks[0]?.line ?? 0) - 1];
    if (!first) return;
    this.area.scrollLeft = 0;
    const { scrollTop, clientHeight } = this.area;
    if (first.offsetTop < scrollTop || first.offsetTop > scrollTop + clientHeight - 40) {
      this.area.scrollTop = first.offsetTop - clientHeight / 2;
    }
  }

  pressed(event) {
    if (event.key === "Shift") return;
    const leaving = this.escaped; // Escape, then Tab, moves the focus on, as in other editors
    this.escaped = event.key === "Escape";
    if (event.isComposing) return;
    const command = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
    if (command === "enter") {
      this.send();
      this.setTriggerValue("run", { text: this.sent, version: this.version });
    } else if (command === "z" || command === "y") {
      this.undo(command === "y" || event.shiftKey);
    } else if (event.key === "Enter") {
      this.change(withNewLine(this.state), "insertLineBreak");
    } else if (event.key === "Tab" && !leaving) {
      this.change(withIndentation(this.state, event.shiftKey), "formatIndent");
    } else return;
    event.preventDefault();
  }
}

export default function (component) {
  (component.parentElement.editor ??= new Editor(component.parentElement)).update(component);
}
