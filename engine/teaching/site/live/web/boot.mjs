// Starts Pyodide and unpacks the engine into it, in the same way for a browser's worker and for Node.

/**
 * @param {(name: string) => string} urlOf The address of each file that bundle.py makes.
 * @param {string} lock The text of lock.json.
 * @param {string} indexURL With "pyodide.asm.wasm" after it, this is the address of that file.
 * @returns {Promise<any>}
 */
export async function startPyodide(urlOf, lock, indexURL) {
  const [loader, machine] = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map((name) => import(urlOf(name))));
  return loader.loadPyodide({
    indexURL,
    packageBaseUrl: indexURL,
    lockFileContents: lock,
    stdLibURL: urlOf("stdlib.zip"),
    createPyodideModule: machine.default,
  });
}

/**
 * Installs the packages of an archive that bundle.py has made.
 * @param {any} pyodide
 * @param {Uint8Array} archive
 */
export function install(pyodide, archive) {
  const packages = pyodide.runPython("import site; site.getsitepackages()[0]");
  let start = archive.indexOf("\n".charCodeAt(0)) + 1;
  /** @type {[string, number][]} */
  const index = JSON.parse(new TextDecoder().decode(archive.subarray(0, start)));
  for (const folder of new Set(index.map(([name]) => name.replace(/[^/]*$/, "")))) pyodide.FS.mkdirTree(`${packages}/${folder}`);
  for (const [name, size] of index) pyodide.FS.writeFile(`${packages}/${name}`, archive.subarray(start, (start += size)));
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
}
