// The drafts of Your kernel, in the browser's storage: an entry each, so that two tabs never write over each other.

/**
 * What is checked, as draft.py has it.
 * @typedef {object} Work
 * @property {string} text
 * @property {Record<string, string>} fields
 * @property {Record<string, string>} roles
 * @property {Record<string, string>} headers
 * @property {string} name
 * @property {boolean} checked Whether the text was checked as it stands.
 * @property {boolean} example Whether it is an example that nobody has touched, and so not worth keeping.
 */
/** @typedef {Work & {id: string, turn: number, time: number}} Draft */
/**
 * An edit in the table of the call. Then the draft is only kept, or also sent to the session, or also checked.
 * @typedef {{group: "fields" | "roles", name: string, value: string, then: "keep" | "send" | "check"}} SettingEdit
 */
/** @typedef {{turn: number, marks: object[]}} Marked */

const DRAFT_PREFIX = "reduction-lab-kernel-";
const TAB_DRAFT = "reduction-lab-open-kernel";
const MOST_DRAFTS = 20;
const MOST_DRAFT_CHARACTERS = 1.5e6;

/** @type {Work} */
const NO_WORK = { text: "", fields: {}, roles: {}, headers: {}, name: "", checked: false, example: false };

/** Equal for drafts that would be checked alike. @param {Work} work */
function substance({ text, fields, roles, headers }) {
  return JSON.stringify([text, ...[fields, roles, headers].map((each) => Object.entries(each).sort())]);
}

/**
 * A browser may forbid storage, or have none left.
 * @template T
 * @param {() => T} use
 */
function withStorage(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

/** @param {() => string | null} read @returns {Draft | null} */
function readDraft(read) {
  const draft = withStorage(() => JSON.parse(read() ?? ""));
  return typeof draft?.text === "string" ? { ...NO_WORK, ...draft } : null;
}

function draftKeys() {
  return (withStorage(() => Object.keys(localStorage)) ?? []).filter((key) => key.startsWith(DRAFT_PREFIX));
}

const draftHistory = {
  /** The latest first. */
  all() {
    const drafts = draftKeys().flatMap((key) => readDraft(() => localStorage.getItem(key)) ?? []);
    return drafts.sort((a, b) => b.time - a.time);
  },

  /** What this tab had open. */
  ofTab() {
    return readDraft(() => sessionStorage.getItem(TAB_DRAFT));
  },

  /** Saves the open draft, and says whether it is safe. @param {Draft} draft */
  keep(draft) {
    const json = JSON.stringify(draft);
    if (json.length > MOST_DRAFT_CHARACTERS) return false;
    withStorage(() => sessionStorage.setItem(TAB_DRAFT, json));
    if (draft.example || !draft.text.trim() || this.store(draft)) return true;
    // The oldest make way, and come back if that was not enough.
    const others = this.all().filter(({ id }) => id !== draft.id);
    for (const old of others.toReversed()) {
      this.forget(old);
      if (this.store(draft)) return true;
    }
    for (const old of others) this.store(old);
    return false;
  },

  /** Whether there was room. @param {Draft} draft */
  store(draft) {
    return withStorage(() => localStorage.setItem(DRAFT_PREFIX + draft.id, JSON.stringify(draft))) !== null;
  },

  /** Drops the entries that `draft` repeats, and those past the limit. @param {Draft} draft */
  tidy(draft) {
    const all = this.all();
    const kept = all.some(({ id }) => id === draft.id);
    const repeats = kept ? all.filter((each) => each.id !== draft.id && substance(each) === substance(draft)) : [];
    const oldest = all.filter((each) => !repeats.includes(each)).slice(MOST_DRAFTS);
    for (const each of [...repeats, ...oldest]) this.forget(each);
  },

  /** @param {Draft} draft */
  forget(draft) {
    withStorage(() => localStorage.removeItem(DRAFT_PREFIX + draft.id));
  },
};
