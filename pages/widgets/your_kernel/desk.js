// The editor of Your kernel. It saves every keystroke, and agrees with the session on the open draft (draft.py).

/**
 * @typedef {object} Component
 * @property {HTMLElement & {desk?: Desk}} parentElement
 * @property {{draft: Work & {turn: number}, session: string, placeholder: string, labels: Record<string, string>}} data
 * @property {(name: string, value: unknown) => void} setStateValue
 * @property {(name: string, value: unknown) => void} setTriggerValue
 */

/** An edit that replaces this share of the text may bring another kernel, for which the old settings were not meant. */
const OTHER_CODE = 0.9;
/** One that replaces this share goes on in a copy, so that what it removed stays in the history. */
const LARGE_EDIT = 0.3;

/** @param {string} text */
const ink = (text) => text.replace(/\s/g, "");
const newId = () => `${Date.now().toString(36)}-${Math.random().toString(36).slice(2)}`;

/**
 * Whether a text is another version of the same kernel: it has a kernel of the same name, or half of the same lines.
 * @param {string} before
 * @param {string} after
 */
function isRevision(before, after) {
  const names = new Set(kernelNames(after));
  if (kernelNames(before).some((name) => names.has(name))) return true;
  const [old, now] = [before, after].map((text) => new Set(text.split("\n").map(ink).filter((line) => line.length > 2)));
  return 2 * [...now].filter((line) => old.has(line)).length > Math.max(old.size, now.size);
}

class Desk {
  /** Counts the times that the text was replaced, as opposed to edited. */
  version = 0;
  /** The substance of the draft as the session last had it. */
  sent = "";
  /** The share of the text that the coming edit replaces. */
  replacing = 0;
  /** The drafts that were left, by their text. Undo and redo return to them, with their settings. @type {Map<string, Draft>} */
  left = new Map();

  /** @param {Component} component */
  constructor(component) {
    this.component = component;
    this.session = component.data.session;
    this.bar = new DraftBar((work) => this.open(work), component.data.labels);
    this.holder = part("div", { onbeforeinput: () => this.measure(), oninput: (event) => this.edited(event) });
    component.parentElement.append(part("div", { className: "rl-desk" }, this.bar.element, this.holder));

    const theirs = component.data.draft;
    const mine = draftHistory.ofTab();
    /** @type {Draft} */
    this.draft = { ...NO_WORK, id: "", time: 0, turn: mine?.turn ?? 0 };
    if (mine && mine.turn >= theirs.turn) this.open(mine);
    else if (!theirs.turn) this.open(draftHistory.all()[0] ?? NO_WORK);
    this.listen();
  }

  get area() {
    return /** @type {HTMLTextAreaElement} */ (this.holder.querySelector("textarea"));
  }

  listen() {
    const gone = new AbortController();
    /** @param {string} type @param {(event: Event) => void} act */
    const on = (type, act) =>
      document.addEventListener(type, (event) => (this.holder.isConnected ? act(event) : gone.abort()), gone);
    on("rl-marked", () => this.draw());
    on("rl-server-back", () => this.send());
    on("rl-setting", (event) => this.settingEdited(/** @type {CustomEvent} */ (event).detail));
    on("input", ({ target }) => {
      if (!(target instanceof HTMLTextAreaElement && target.closest(".st-key-own-call"))) return;
      this.settingEdited({ group: "fields", name: "numbers", value: target.value, then: "keep" });
    });
    on("focusout", () => this.sendEdits());
    on("keydown", (event) => this.undoFromOutside(/** @type {KeyboardEvent} */ (event)));
    on("pointerdown", (event) => (this.bar.menu.open &&= event.composedPath().includes(this.bar.menu)));
  }

  /** @param {Component} component */
  update(component) {
    this.component = component;
    const { session, draft: theirs } = component.data;
    if (session !== this.session) {
      this.session = session;
      this.begin(this.draft, Math.max(theirs.turn, this.draft.turn));
    } else if (theirs.turn > this.draft.turn) {
      this.version += 1;
      this.sent = substance(theirs);
      this.enter(theirs, theirs.turn);
    } else if (theirs.turn === this.draft.turn) {
      const { headers, name } = theirs;
      const checked = theirs.checked && theirs.text === this.draft.text;
      this.change({ headers, name, checked, example: theirs.example && substance(theirs) === substance(this.draft) });
    }
    this.draw();
  }

  draw() {
    const { rlMarked } = /** @type {{rlMarked?: Marked}} */ (document);
    const marks = rlMarked?.turn === this.draft.turn ? rlMarked.marks : [];
    editorComponent({
      parentElement: this.holder,
      data: { text: this.draft.text, version: this.version, marks, placeholder: this.component.data.placeholder },
      setStateValue: () => {},
      setTriggerValue: () => this.check(),
    });
  }

  check() {
    this.sendEdits();
    this.component.setTriggerValue("run", newId());
  }

  /** @param {Work} work */
  open(work) {
    this.version += 1;
    this.begin(work);
    this.draw();
  }

  /** @param {Work} work */
  begin(work, after = this.draft.turn) {
    this.enter(work, after + 1 + (after % 2));
    this.send();
  }

  /** @param {Work} work @param {number} turn */
  enter(work, turn) {
    this.left.delete(this.draft.text);
    this.left.set(this.draft.text, this.draft);
    this.left.delete(work.text);
    this.draft = { ...work, turn, id: newId(), time: Date.now() };
    const safe = draftHistory.keep(this.draft);
    draftHistory.tidy(this.draft);
    this.bar.show(this.draft, safe);
  }

  /** @param {Partial<Work>} changes */
  change(changes) {
    const changed = { ...this.draft, ...changes };
    if (substance(changed) !== substance(this.draft)) changed.time = Date.now();
    this.draft = changed;
    this.bar.show(changed, draftHistory.keep(changed));
  }

  /** The stamp makes it news to a restarted server, which has been sent all the rest before. */
  send() {
    this.sent = substance(this.draft);
    this.component.setStateValue("draft", { ...this.draft, stamp: newId() });
  }

  sendEdits() {
    if (this.sent !== substance(this.draft)) this.send();
  }

  /** Ctrl+Z right after Apply undoes it, although the focus is then outside the editor. @param {KeyboardEvent} event */
  undoFromOutside(event) {
    const inField = event.target instanceof Element && event.target.closest("input, textarea, [role=dialog]");
    if (inField || event.key !== "z" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    Reflect.get(this.holder, "editor").undo();
  }

  measure() {
    const { value, selectionStart, selectionEnd } = this.area;
    this.replacing = ink(value.slice(selectionStart, selectionEnd)).length / (ink(value).length || 1);
  }

  /** @param {Event} event */
  edited(event) {
    const { draft } = this;
    const { inputType = "" } = /** @type {InputEvent} */ (event);
    const edit = { text: this.area.value, checked: false, example: false };
    const replaced = ink(edit.text) === ink(draft.text) ? 0 : ink(edit.text) ? this.replacing : 1;
    this.replacing = 0;
    const returned = inputType.startsWith("history") && this.left.get(edit.text);
    // The editor may have been emptied just before the paste.
    const earlier = ink(draft.text) ? draft : ([...this.left.values()].at(-1) ?? draft);
    const revised = (replaced >= OTHER_CODE || earlier !== draft) && isRevision(earlier.text, edit.text);
    if (returned) {
      this.begin(returned);
    } else if (revised) {
      this.begin({ ...earlier, fields: { ...earlier.fields, ...draft.fields }, ...edit });
    } else if (replaced >= LARGE_EDIT) {
      const included = Object.keys(draft.headers).some((name) => edit.text.includes(name));
      this.begin({ ...(replaced < OTHER_CODE ? draft : { ...NO_WORK, headers: included ? draft.headers : {} }), ...edit });
    } else {
      this.change(edit);
      if (inputType === "insertFromPaste" || !draft.text) this.send();
    }
  }

  /** @param {SettingEdit} edit */
  settingEdited({ group, name, value, then }) {
    const settings = { ...this.draft[group], [name]: value };
    if (!value) delete settings[name];
    this.change({ [group]: settings, example: false });
    if (then === "send") this.sendEdits();
    if (then === "check") this.check();
  }
}

/** @param {Component} component */
export default function (component) {
  (component.parentElement.desk ??= new Desk(component)).update(component);
}
