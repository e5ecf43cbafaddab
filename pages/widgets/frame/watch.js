// An unseen component on every page. It starts the watchers once a tab, and has charts redrawn in a new theme.

/**
 * @typedef {object} Watch
 * @property {{theme: string, looks: string[]}} data
 * @property {(name: string, value: unknown) => void} setTriggerValue
 */

/**
 * Charts get their colours from the server, which learns of a new theme only in a rerun. A run is left to end first.
 * @param {HTMLElement} app
 * @param {() => Watch} latest
 */
function watchChartTheme(app, latest) {
  let asked = "";
  new MutationObserver(() => {
    const { data, setTriggerValue } = latest();
    const theme = getComputedStyle(app).colorScheme;
    const idle = app.dataset.testScriptState === "notRunning" && app.dataset.testConnectionState === "CONNECTED";
    if (theme === data.theme) asked = "";
    else if (theme !== asked && idle && app.querySelector('[data-testid="stPlotlyChart"]')) setTriggerValue("theme", (asked = theme));
  }).observe(app, { attributes: true });
}

/** @param {Watch} watch */
export default function (watch) {
  const app = /** @type {HTMLElement & {watch: Watch}} */ (document.querySelector('[data-testid="stApp"]'));
  const started = Boolean(app.watch);
  app.watch = watch;
  if (started) return;
  keepAddress(watch.data.looks);
  watchConnection(app);
  watchChartTheme(app, () => app.watch);
}
