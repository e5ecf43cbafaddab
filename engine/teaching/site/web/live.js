// The live site: asks the engine, in a web worker, for a view that was not recorded.

/**
 * @typedef {object} Reply
 * @property {string} [html] @property {Settings} [settings] @property {string} [note]
 * @property {string} [error] @property {boolean} [app] Whether the app can do what was refused.
 * @property {string} [option] @property {string[]} [choices] A question about the reader's own numbers.
 */

const narrow = matchMedia("(max-width: 600px)");
/** @type {Promise<Worker> | undefined} */
let engineWorker;
/** @type {{ticket: string, resolve: (reply: Reply) => void} | undefined} */
let asked;

/** The whole number that a size stands for, if it is written plainly: "20,000", "2^20" or "1e6". @param {string} text */
function plainCount(text) {
  const [, base, exponent = "1"] = /^(\d+|\d{1,3}(?:,\d{3})+|\d+e\d+)(?:\^(\d+))?$/.exec(text.trim()) ?? [];
  return Number(base?.replaceAll(",", "")) ** Number(exponent);
}

/** @param {Reply} reply */
function settle(reply) {
  if (!asked) return;
  URL.revokeObjectURL(asked.ticket);
  asked.resolve(reply);
  asked = undefined;
  byId("progress").hidden = true;
}

/** The run that is under way stops, and its reply is empty. */
const cancelLive = () => settle({});

/** After a failure, Python may be in any state, so the next run starts it again. @param {string} cause */
function failLive(cause) {
  engineWorker?.then((worker) => worker.terminate(), () => {});
  engineWorker = undefined;
  settle({ error: `This could not be run in your browser. ${cause}`, app: true });
}

/** @param {string} file */
async function startWorker(file) {
  const code = new Blob([await load(file)], { type: "text/javascript" });
  const worker = new Worker(URL.createObjectURL(code), { type: "module" });
  worker.onerror = () => failLive("It may be too old.");
  worker.onmessage = ({ data: { ticket, reply, failure, fraction, text } }) => {
    if (failure) return failLive(failure);
    if (ticket) return ticket === asked?.ticket && settle(reply);
    const [label, bar] = byId("progress").children;
    label.textContent = text;
    if (fraction === null) bar.removeAttribute("value");
    else bar.setAttribute("value", fraction);
  };
  return worker;
}

/**
 * @param {Settings} settings
 * @param {{view?: string | null, overlay?: string | null}} choice The pictures to draw.
 * @returns {Promise<Reply>}
 */
async function runLive(settings, { view = null, overlay = null }) {
  cancelLive();
  if (!site.live) return {};
  const { page, files, mostValues } = site.live;
  const own = settings.data === "own";
  const count = own ? 0 : (settings.n ?? "").split("x").reduce((all, side) => all * plainCount(side), 1);
  if (count > mostValues) return { error: `This site runs up to ${mostValues.toLocaleString("en-US")} (2^20) values.`, app: true };
  const numbers = own ? ownNumbers.content : new Uint8Array();
  if (own && !numbers.length) return { error: "Type or choose some numbers, and the kernel will run on them." };

  const ticket = URL.createObjectURL(new Blob(["wanted"]));
  const request = { page, settings, reading: own ? ownNumbers.reading : {}, view, overlay, phone: narrow.matches };
  const located = Object.entries(files).map(([name, file]) => [name, { ...file, url: new URL(file.url, location.href).href }]);
  byId("progress").hidden = false;
  return new Promise((resolve) => {
    asked = { ticket, resolve };
    (engineWorker ??= startWorker(files["worker.mjs"].url)).then(
      (worker) => worker.postMessage({ ticket, request, numbers, files: Object.fromEntries(located) }),
      (error) => failLive(error.message),
    );
  });
}
