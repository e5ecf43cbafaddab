// The table of the call (call_table.py). It announces each edit as `rl-setting`, and the editor keeps it in the draft.

/**
 * @typedef {object} TableRow
 * @property {"fields" | "roles"} group
 * @property {string} name
 * @property {string} label
 * @property {string} help
 * @property {string} given
 * @property {string} used
 * @property {string} source
 * @property {string} about
 * @property {string} warning
 * @property {string} placeholder
 * @property {Record<string, string>} choices
 * @property {boolean} folded
 */
/** @typedef {{rows: TableRow[], turn: number, checked: boolean}} TableData */

/** @type {Record<string, string>} */
const SOURCES = { given: "given by you", follows: "from your values", read: "read from the code", assumed: "assumed", swept: "from the sweep" };

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

class RowView {
  /** Whether the field holds an edit that the session has not yet shown back. */
  edited = false;

  /** @param {TableRow} row */
  constructor(row) {
    this.row = row;
    const id = `rl-call-${row.group}-${row.name}`;
    this.field = document.createElement(Object.keys(row.choices).length ? "select" : "input");
    Object.assign(this.field, { id, maxLength: 500, spellcheck: false, autocomplete: "off", autocapitalize: "off" });
    this.source = make("span", { className: "rl-call-source" });
    this.about = make("span", { className: "rl-call-about" });
    this.reset = make("button", { textContent: "✕", ariaLabel: `Forget my value for ${row.label}`, title: "Forget my value", onclick: () => this.announce("", "send") });
    this.element = make("div", { title: row.help });
    this.element.dataset.setting = `${row.group}-${row.name}`;
    this.element.append(make("label", { htmlFor: id, textContent: row.label }), this.field, this.reset, this.source, this.about);
    this.field.oninput = () => this.announce(this.typed, this.field instanceof HTMLSelectElement ? "send" : "keep");
    this.field.onkeydown = ({ key }) => void (key === "Enter" && this.field instanceof HTMLInputElement && this.announce(this.typed, "check"));
  }

  /** A value that was read or assumed does not become the reader's by being left as it is. */
  get typed() {
    const value = this.field.value.trim();
    return value === this.row.used && !this.row.given ? "" : value;
  }

  /** @param {string} value @param {SettingEdit["then"]} then */
  announce(value, then) {
    this.edited = then === "keep";
    const { group, name } = this.row;
    document.dispatchEvent(new CustomEvent("rl-setting", { detail: { group, name, value, then } }));
  }

  /** @param {TableRow} row @param {boolean} sameDraft */
  show(row, sameDraft) {
    const { field } = this;
    const value = row.source === "swept" ? row.used : row.given || row.used;
    if (field instanceof HTMLInputElement) field.placeholder = row.placeholder;
    else if (!field.length || JSON.stringify(row.choices) !== JSON.stringify(this.row.choices)) {
      field.replaceChildren(new Option(row.placeholder, ""), ...Object.entries(row.choices).map(([each, words]) => new Option(words, each)));
    }
    this.edited &&= sameDraft && document.activeElement === field;
    if (!this.edited) field.value = value;
    this.row = row;
    // A value such as an array's size follows from another that the reader gave.
    const source = row.source === "given" && !row.given ? "follows" : row.source || (row.given && "given");
    this.element.className = `rl-call-row ${source} ${row.folded ? "folded" : ""}`;
    this.source.textContent = SOURCES[source] ?? "";
    this.about.textContent = row.warning || row.about;
    this.about.classList.toggle("warning", Boolean(row.warning));
    this.reset.hidden = !row.given;
  }
}

class CallTable {
  /** @type {Map<string, RowView>} */
  views = new Map();
  turn = 0;

  /** @param {HTMLElement} parent */
  constructor(parent) {
    this.hint = make("span", {});
    this.rows = make("div", {});
    this.element = make("section", { className: "rl-call", ariaLabel: "Launch and parameters" });
    const more = make("button", { textContent: "More settings", ariaExpanded: "false" });
    more.onclick = () => (more.ariaExpanded = String(this.element.classList.toggle("unfolded")));
    const header = make("header", {});
    header.append(make("b", { textContent: "Launch and parameters" }), this.hint, more);
    this.element.append(header, this.rows);
    parent.append(this.element);
  }

  /** Rows keep their elements, so that a rerun does not interrupt typing. @param {TableData} data */
  show({ rows, turn, checked }) {
    this.hint.textContent = checked ? "Change any value, and press Enter." : "Check reads these from your code, or assumes them.";
    const views = new Map();
    for (const row of rows) {
      const key = `${row.group}-${row.name}`;
      views.set(key, this.views.get(key) ?? new RowView(row));
      views.get(key).show(row, turn === this.turn);
    }
    Object.assign(this, { views, turn });
    // Moving the row that has the focus would take the focus away, so the others move around it.
    const elements = [...views.values()].map((view) => view.element);
    const focused = elements.findIndex((element) => element.contains(document.activeElement));
    if (focused < 0) return this.rows.replaceChildren(...elements);
    for (const old of [...this.rows.children]) if (!elements.includes(old)) old.remove();
    elements[focused].before(...elements.slice(0, focused));
    elements[focused].after(...elements.slice(focused + 1));
  }
}

/** @param {{data: TableData, parentElement: HTMLElement & {table?: CallTable}}} component */
export default function ({ data, parentElement }) {
  (parentElement.table ??= new CallTable(parentElement)).show(data);
}
