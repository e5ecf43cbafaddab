// The web worker in which the engine runs. live.js posts it requests, and it answers them in turn.

/**
 * @typedef {object} Job
 * @property {string} ticket A blob's address, which the page revokes when it no longer wants the answer.
 * @property {Record<string, {url: string, size: number}>} files
 * @property {{page: string}} request
 * @property {Uint8Array} numbers
 */

const LOOK_EVERY_MS = 80;
const TYPES = { mjs: "text/javascript", wasm: "application/wasm" };
const RESPONDER = `
import gc
gc.set_threshold(50_000)
from reduction_lab.engine.teaching.site.live.answer import Responder
gc.freeze()
responder = Responder()
lambda message, numbers, still_wanted: responder.respond(message, numbers.to_bytes(), still_wanted)
`;

/** @type {{install: (archive: Uint8Array) => void, respond: Function} | undefined} */
let engine;
let hasCharts = false;
let queue = Promise.resolve();

/** @param {number | null} fraction Null where it is not known. @param {string} text */
const report = (fraction, text) => postMessage({ fraction, text });

/**
 * Downloads and unpacks some of the files. Their names are their hashes, so a cached copy is never out of date.
 * @param {Job["files"]} files @param {string[]} names @param {string} what
 */
async function download(files, names, what) {
  const total = names.reduce((sum, name) => sum + files[name].size, 0);
  let arrived = 0;
  const counted = () =>
    new TransformStream({
      transform(chunk, onward) {
        arrived += chunk.length;
        report(arrived / total, `Downloading ${what} (${Math.ceil(total / 1e6)} MB, only once)…`);
        onward.enqueue(chunk);
      },
    });
  const blobs = names.map(async (name) => {
    const { body } = await fetch(files[name].url, { cache: "force-cache" });
    const headers = { "content-type": Reflect.get(TYPES, name.split(".").at(-1) ?? "") ?? "" };
    return [name, await new Response(body?.pipeThrough(counted()).pipeThrough(new DecompressionStream("gzip")), { headers }).blob()];
  });
  try {
    return /** @type {Record<string, Blob>} */ (Object.fromEntries(await Promise.all(blobs)));
  } catch (cause) {
    throw new Error("The download failed. Check the connection, and try again.", { cause });
  }
}

/** @param {Blob} blob */
const bytesOf = async (blob) => new Uint8Array(await blob.arrayBuffer());

/** @param {Job["files"]} files */
async function start(files) {
  const names = Object.keys(files).filter((name) => !["charts", "worker.mjs"].includes(name));
  const blobs = await download(files, names, "Python and the CPU model");
  report(null, "Starting Python in your browser…");
  const urls = Object.fromEntries(names.map((name) => [name, URL.createObjectURL(blobs[name])]));
  const { install, startPyodide } = await import(urls["boot.mjs"]);
  // Pyodide adds a file's name to this address, and after "#" that changes nothing.
  const indexURL = `${urls["pyodide.asm.wasm"]}#/`;
  const pyodide = await startPyodide((/** @type {string} */ name) => urls[name], await blobs["lock.json"].text(), indexURL);
  install(pyodide, await bytesOf(blobs.engine));
  Object.values(urls).forEach(URL.revokeObjectURL);
  return { install: (/** @type {Uint8Array} */ archive) => install(pyodide, archive), respond: pyodide.runPython(RESPONDER) };
}

/** A running job gets no messages, and a plain host cannot allow shared memory. So it asks for its ticket. @param {string} ticket */
function isWanted(ticket) {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", ticket, false);
    request.send();
    return request.status === 200;
  } catch {
    return false;
  }
}

/** @param {Job} job */
async function answer({ ticket, files, request, numbers }) {
  engine ??= await start(files);
  if (request.page === "clinic" && !hasCharts) {
    engine.install(await bytesOf((await download(files, ["charts"], "Plotly")).charts));
    hasCharts = true;
  }
  if (!isWanted(ticket)) return {};
  report(null, "Running on the CPU model…");
  let looked = performance.now();
  const stillWanted = (/** @type {number} */ fraction) => {
    if (performance.now() - looked < LOOK_EVERY_MS) return true;
    looked = performance.now();
    report(fraction > 0 && fraction < 1 ? fraction : null, fraction < 1 ? "Running on the CPU model…" : "Drawing…");
    return isWanted(ticket);
  };
  return JSON.parse(engine.respond(JSON.stringify(request), numbers, stillWanted));
}

addEventListener("message", ({ data: job }) => {
  queue = queue.then(() =>
    answer(job).then(
      (reply) => postMessage({ ticket: job.ticket, reply }),
      (error) => postMessage({ ticket: job.ticket, failure: String(error?.message ?? error).trim().split("\n").at(-1) }),
    ),
  );
});
