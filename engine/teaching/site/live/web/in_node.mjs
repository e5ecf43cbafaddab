// Runs task.py under Pyodide, with the bundle's files in the current folder. Python sees that folder as /host.

import { install, startPyodide } from "./boot.mjs";

/** Node's modules, imported in a way that needs no package of their types. @param {string} name */
const builtIn = (name) => import(`node:${name}`);
const [{ readFileSync }, { pathToFileURL }, { default: process }] = await Promise.all(["fs", "url", "process"].map(builtIn));

try {
  const urlOf = (/** @type {string} */ name) => (name.endsWith(".mjs") ? pathToFileURL(name).href : name);
  const pyodide = await startPyodide(urlOf, readFileSync("lock.json", "utf8"), process.cwd());
  for (const name of ["engine", "charts"]) install(pyodide, new Uint8Array(readFileSync(name)));
  pyodide.mountNodeFS("/host", process.cwd());
  pyodide.runPython(readFileSync("task.py", "utf8"));
} catch (error) {
  console.error(/** @type {Error} */ (error).message);
  process.exitCode = 1;
}
