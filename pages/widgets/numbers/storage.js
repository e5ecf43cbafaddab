// Keeps the reader's own numbers in the browser's database, and gives them back to a new session (storage.py).
//
// Each tab has a record of its own, so two tabs never overwrite each other. A new tab starts from the latest record.

/**
 * @typedef {object} Kept
 * @property {string} text
 * @property {File | null} file
 * @property {Record<string, string | null>} answers
 * @property {string} [tab]
 * @property {number} [time]
 */
/**
 * @typedef {object} Component
 * @property {HTMLElement & {keeper?: Keeper}} parentElement
 * @property {{entry: string, session: string, restored: boolean, answers: Kept["answers"], file: string | null}} data
 * @property {(name: string, value: unknown) => void} setStateValue
 */

const NAME = "reduction-lab-numbers";
const MOST_RECORDS = 5;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const outcome = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** The database, this tab's name in it, and what it holds for this tab. */
async function openStorage() {
  const tab = sessionStorage.getItem(NAME) ?? `${Date.now()}-${Math.random()}`;
  sessionStorage.setItem(NAME, tab);
  const opening = indexedDB.open(NAME);
  opening.onupgradeneeded = () => opening.result.createObjectStore("tabs", { keyPath: "tab" });
  const database = await outcome(opening);
  const store = database.transaction("tabs", "readwrite").objectStore("tabs");
  /** @type {Required<Kept>[]} */
  const records = (await outcome(store.getAll())).sort((a, b) => b.time - a.time);
  for (const old of records.slice(MOST_RECORDS)) if (old.tab !== tab) store.delete(old.tab);
  return { database, tab, kept: records.find((record) => record.tab === tab) ?? records[0] };
}

class Keeper {
  /** @type {Kept} */
  kept = { text: "", file: null, answers: {} };
  /** The file that the reader last chose. It is kept once the session has accepted it. @type {File | undefined} */
  chosen;
  /** The name of the file that the session last said it had. @type {string | null} */
  accepted = null;
  /** The session that has been sent what is kept. */
  sentTo = "";

  /** @param {Component} component */
  constructor(component) {
    this.component = component;
    this.storage = openStorage().then(
      (storage) => {
        this.kept = storage.kept ?? this.kept;
        return storage;
      },
      () => null,
    );
    const gone = new AbortController();
    /** @param {Event} event */
    const heard = (event) => (component.parentElement.isConnected ? this.noteEntry(event) : gone.abort());
    for (const type of ["input", "change", "drop"]) document.addEventListener(type, heard, { capture: true, signal: gone.signal });
  }

  get entry() {
    return document.querySelector(this.component.data.entry);
  }

  /** Every keystroke is kept, although the session hears of the text only when the field is left. @param {Event} event */
  noteEntry(event) {
    const { target } = event;
    if (!(target instanceof Element) || !this.entry?.contains(target)) return;
    if (event.type === "input" && target instanceof HTMLTextAreaElement) this.keep({ text: target.value });
    const files = event instanceof DragEvent ? event.dataTransfer?.files : /** @type {HTMLInputElement} */ (target).files;
    this.chosen = files?.[0] ?? this.chosen;
  }

  /** @param {Component} component */
  async update(component) {
    this.component = component;
    await this.storage;
    const { session, restored, answers, file } = this.component.data;
    if (!restored) return this.restore(session);
    if (file && file === this.chosen?.name && this.chosen !== this.kept.file) this.keep({ file: this.chosen });
    else if (!file && this.accepted) this.keep({ file: null });
    this.accepted = file;
    if (JSON.stringify(answers) !== JSON.stringify(this.kept.answers)) this.keep({ answers });
  }

  /** @param {string} session */
  async restore(session) {
    if (this.sentTo === session) return;
    Object.assign(this, { sentTo: session, accepted: null });
    const { text, answers, file } = this.kept;
    this.component.setStateValue("stored", { session, text, answers });
    // The file goes back through the page's own uploader, which loses a file that it is given during a rerun.
    while (file && this.component.parentElement.isConnected) {
      await new Promise(requestAnimationFrame);
      const input = this.entry?.querySelector('[data-test-script-state="notRunning"] input[type=file]:enabled');
      if (!input || !this.component.data.restored) continue;
      const transfer = new DataTransfer();
      transfer.items.add(file);
      Object.assign(input, { files: transfer.files }).dispatchEvent(new Event("change", { bubbles: true }));
      return;
    }
  }

  /** @param {Partial<Kept>} changes */
  async keep(changes) {
    const storage = await this.storage;
    this.kept = { ...this.kept, ...changes };
    if (!storage) return this.showSaved(false);
    const saving = storage.database.transaction("tabs", "readwrite");
    saving.objectStore("tabs").put({ ...this.kept, tab: storage.tab, time: Date.now() });
    saving.oncomplete = () => this.showSaved(true);
    saving.onabort = () => this.showSaved(false);
    saving.commit();
  }

  /** The page's style words it. @param {boolean} saved */
  showSaved(saved) {
    this.entry?.setAttribute("data-saved", String(saved));
  }
}

/** @param {Component} component */
export default function (component) {
  (component.parentElement.keeper ??= new Keeper(component)).update(component);
}
