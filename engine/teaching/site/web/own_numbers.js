// The reader's own numbers on the live site. They go to the worker in this page, and nowhere else.

const NUMBERS_KEY = "reduction-lab-site-numbers";
const QUESTIONS = { column: "Column", decimal: "Decimal mark" };

class OwnNumbers {
  constructor() {
    this.panel = byId("numbers");
    this.typed = /** @type {HTMLTextAreaElement} */ (byId("numbers-typed"));
    this.chooser = /** @type {HTMLInputElement} */ (byId("numbers-file"));
    this.questions = byId("numbers-questions");
    this.note = byId("numbers-note");
    /** @type {Uint8Array | null} */
    this.file = null;
    /** The reader's answers on how to read the numbers. @type {Record<string, string>} */
    this.reading = {};
    try {
      this.typed.value = sessionStorage.getItem(NUMBERS_KEY) ?? "";
    } catch {
      // A frame on another site may be refused all storage.
    }
    this.typed.addEventListener("input", () => this.keep());
    this.typed.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
      if (key === "Enter" && (ctrlKey || metaKey)) this.use(null);
    });
    byId("numbers-run").addEventListener("click", () => this.use(null));
    this.chooser.addEventListener("change", () => this.use(this.chooser.files?.[0] ?? null));
  }

  get content() {
    return this.file ?? new TextEncoder().encode(this.typed.value.trim());
  }

  keep() {
    try {
      sessionStorage.setItem(NUMBERS_KEY, this.typed.value);
    } catch {
      this.note.textContent = "This browser cannot keep these numbers, so a reload will clear them.";
    }
  }

  /** @param {File | null} file With none, the typed numbers are used. */
  async use(file) {
    const most = site.live?.mostFileBytes ?? 0;
    if (!file || file.size > most) this.chooser.value = "";
    if (file && file.size > most) return notify(`This site reads files of up to ${most / 2 ** 20} MB.`, " for larger ones.");
    this.file = file && new Uint8Array(await file.arrayBuffer());
    this.reading = {};
    this.questions.replaceChildren();
    return choose({ data: "own" }, ["show_pass", "show_block"]);
  }

  /** Shows how the numbers were read, or the question that the engine has about them. @param {Reply} reply */
  show({ note = "", option, choices = [] }) {
    this.note.textContent = note;
    if (!option || this.questions.querySelector(`[data-option="${option}"]`)) return;
    const menu = Object.assign(document.createElement("select"), { ariaLabel: Reflect.get(QUESTIONS, option) });
    menu.dataset.option = option;
    menu.append(Object.assign(new Option(`${menu.ariaLabel}…`), { disabled: true, selected: true }));
    menu.append(...[...new Set(option === "column" ? [...choices, "all"] : choices)].map((each) => new Option(each)));
    menu.addEventListener("change", () => {
      this.reading[option] = menu.value;
      choose({ data: "own" }, ["show_pass", "show_block"]);
    });
    this.questions.append(menu);
  }

  /** The panel stands under the controls of whichever view is shown. @param {boolean} wanted */
  place(wanted) {
    const controls = stage.querySelector(".site-controls") ?? byId("notice");
    this.panel.hidden = !wanted;
    if (controls.nextSibling !== this.panel) controls.after(this.panel);
  }
}

const ownNumbers = new OwnNumbers();
