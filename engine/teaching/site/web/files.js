// What frame.py wrote into this page, and the files that are loaded on demand.

/** @typedef {Record<string, string | undefined>} Settings */
/** @typedef {[Settings, string]} View Its settings, and its file. If that is empty, it is computed in the browser. */
/** @typedef {{page: string, files: Record<string, {url: string, size: number}>, mostValues: number, mostFileBytes: number}} Live */

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{settings: string[], views: View[], plotly: string, outline?: object[], live?: Live}} */
const site = JSON.parse(byId("site").textContent ?? "");

/**
 * The text of a gzipped file. What goes wrong is worded for the reader.
 * @param {string} file
 * @returns {Promise<string>}
 */
async function load(file) {
  if (location.protocol === "file:") {
    throw new Error("A browser lets no page on a disk load its runs. In this folder, run “python3 -m http.server”, and open the address that it prints.");
  }
  try {
    const { body } = await fetch(file);
    return await new Response(body?.pipeThrough(new DecompressionStream("gzip"))).text();
  } catch (cause) {
    throw new Error("This could not be loaded. Check the connection, and reload the page.", { cause });
  }
}
