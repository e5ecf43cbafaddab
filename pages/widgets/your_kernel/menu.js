// The bar above the editor: what is open, whether it is saved, and the menu of drafts.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function part(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} text */
function kernelNames(text) {
  const found = text.matchAll(/__global__[^;{]{0,200}?\b(?!__)(\w+)\s*\(|@[\w.]*jit\b[^]{0,300}?def (\w+)/g);
  return [...found].map((each) => each[1] ?? each[2]);
}

/** The first kernel's name, and where the text came from. @param {Work} work */
function draftTitle({ text, name }) {
  const firstLine = text.trim().split("\n", 1)[0].slice(0, 60);
  return [kernelNames(text)[0], name].filter(Boolean).join(" · ") || firstLine || "New draft";
}

/** @param {Draft} draft @param {Record<string, string>} labels */
function draftDetails({ text, fields, headers, time }, labels) {
  const today = new Date(time).toDateString() === new Date().toDateString();
  const lines = text.trimEnd().split("\n").length;
  const settings = Object.keys(labels).filter((name) => fields[name]);
  return [
    new Date(time).toLocaleString([], { dateStyle: today ? undefined : "medium", timeStyle: "short" }),
    `${lines} line${lines === 1 ? "" : "s"}`,
    ...settings.map((name) => `${labels[name]} ${fields[name]}`),
    ...Object.keys(headers),
  ].join(" · ");
}

class DraftBar {
  /** @param {(work: Work) => void} open @param {Record<string, string>} labels */
  constructor(open, labels) {
    this.open = open;
    this.labels = labels;
    this.openId = "";
    this.title = part("b", {});
    this.saved = part("span", {});
    this.list = part("div", { className: "rl-drafts-list" });
    this.button = part("summary", { role: "button", onclick: () => this.fill() });
    this.menu = part("details", { className: "rl-drafts" }, this.button, this.list);
    this.menu.onkeydown = ({ key }) => void (key === "Escape" && this.close());
    const fresh = part("button", { title: "This draft is kept", onclick: () => open(NO_WORK) }, "New");
    this.element = part("div", { className: "rl-draft-bar" }, this.title, this.saved, fresh, this.menu);
  }

  /** @param {Draft} draft @param {boolean} safe */
  show(draft, safe) {
    this.openId = draft.id;
    this.title.textContent = draftTitle(draft);
    const kept = draft.example || !draft.text.trim() ? "" : "Saved in this browser";
    this.saved.textContent = safe ? kept : "Not saved: this browser will not store it";
    this.saved.className = safe ? "" : "bad";
    this.count();
  }

  count() {
    const count = draftKeys().length;
    this.button.textContent = count ? `Drafts (${count})` : "Drafts";
  }

  close() {
    this.menu.open = false;
    this.button.focus();
  }

  fill() {
    const about = `This browser keeps your last ${MOST_DRAFTS} drafts, with their settings and headers.`;
    this.list.replaceChildren(...draftHistory.all().map((draft) => this.row(draft)), part("p", {}, about));
    this.count();
  }

  /** @param {Draft} draft */
  row(draft) {
    const isOpen = draft.id === this.openId;
    const choose = () => {
      this.close();
      if (!isOpen) this.open(draft);
    };
    const forget = () => {
      draftHistory.forget(draft);
      this.count();
      row.replaceChildren(part("button", { onclick: restore }, part("small", {}, "Deleted. Undo")));
      row.querySelector("button")?.focus();
    };
    const restore = () => {
      draftHistory.store(draft);
      this.fill();
    };
    const words = [part("b", {}, draftTitle(draft)), part("small", {}, draftDetails(draft, this.labels))];
    const row = part(
      "div",
      { className: isOpen ? "open" : "" },
      part("button", { onclick: choose, title: draft.text.slice(0, 1200) }, ...words),
      isOpen ? part("small", {}, "open") : part("button", { onclick: forget, ariaLabel: "Delete this draft" }, "✕"),
    );
    return row;
  }
}
