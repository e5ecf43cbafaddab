// Shows the view that the address names, and moves between views with no new page. Each is an entry of the history.

const stage = byId("view");
const pageTitle = document.title;
/** @type {Set<string>} The addresses of the views that have been seen. A guess at one of those is no prediction. */
const seen = new Set();
/** @type {View | undefined} */
let shown;
/** @type {Settings} What the controls say. After a refusal, that is not the view on show. */
let wished = {};
let requests = 0;

/**
 * @param {string} text
 * @param {string} [withApp] What follows "Get the app", if the app can do what this site cannot.
 */
function notify(text, withApp = "") {
  const link = Object.assign(document.createElement("a"), { href: "index.html#app", textContent: "Get the app", target: "_top" });
  byId("notice").replaceChildren(...(text ? [text] : []), ...(text && withApp ? [" ", link, withApp] : []));
}

/** @param {string} html */
function parsed(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return document.importNode(template.content, true);
}

/**
 * Whether it is now on show. `arrive` runs just before, since a player reads its step from the address.
 * @param {View} view
 * @param {(view: View) => void} arrive
 */
async function display(view, arrive) {
  const request = ++requests;
  stage.ariaBusy = "true";
  try {
    if (site.live) beginLive(view);
    const text = view[1] ? await load(view[1]) : await computed(view);
    if (text === undefined) return false;
    const content = parsed(text);
    const title = content.querySelector("h1")?.textContent;
    const alone = embedded && content.querySelector(`figure[id="${CSS.escape(embedded)}"]`);
    if (alone) content.replaceChildren(alone);
    const wake = await preparePictures(content);
    if (request !== requests) return false;
    arrive(view);
    document.title = title ? `${title} · ${pageTitle}` : pageTitle;
    // The page keeps its height meanwhile, and so its place.
    stage.style.minHeight = `${stage.offsetHeight}px`;
    destroyPictures(stage);
    const restore = site.live && keepControls();
    stage.replaceChildren(content);
    [wished] = shown = view;
    restore?.();
    wake();
    stage.style.minHeight = "";
    seen.add(addressOf(view).toString());
    return true;
  } catch (error) {
    if (request !== requests) return false;
    notify(/** @type {Error} */ (error).message);
    stage.querySelectorAll("option").forEach((option) => (option.selected = option.defaultSelected));
    return false;
  } finally {
    if (request === requests) stage.ariaBusy = "false";
  }
}

/**
 * The address of a view, with these of the present address's settings kept.
 * @param {View} view
 * @param {string[]} kept
 */
function urlOf(view, kept) {
  const address = addressOf(view);
  for (const [name, value] of new URLSearchParams(location.search)) if (kept.includes(name)) address.set(name, value);
  return Object.assign(new URL(location.href), { search: address.toString() });
}

/** @param {View} view */
function isShown(view) {
  return view === shown && wished === view[0] && stage.ariaBusy !== "true";
}

/** On arrival, and after Back or Forward. */
async function followAddress() {
  const wanted = new URLSearchParams(location.search);
  const { view, lacking } = viewFor(wanted);
  const scrolled = history.state?.scrolled;
  const arrive = (/** @type {View} */ arrived) => {
    history.replaceState(history.state, "", urlOf(arrived, [...PLAYER_SETTINGS, "embed", "theme"]));
    notify(lacking.length ? `This site has no run with ${lacking.join(", ")}, so it shows the nearest.` : "", " for any other.");
  };
  if (!view[1] && !shown && !embedded && !(await showControlsFor(view))) return;
  if (!isShown(view) && !(await display(view, arrive))) return;
  if (scrolled !== undefined) scrollTo(0, scrolled);
  else if (!embedded) document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

/**
 * Whether the view is now on show.
 * @param {string} search
 * @param {string[]} [changed] The settings that the reader chose, to which the others give way.
 */
function go(search, changed) {
  return openView(viewFor(new URLSearchParams(search), changed).view);
}

/** Whether the view is now on show, with an entry in the history. @param {View} view */
function openView(view) {
  return (
    isShown(view) ||
    display(view, (arrived) => {
      const url = Object.assign(urlOf(arrived, ["view", "overlay", "embed", "theme"]), { hash: "" });
      history.pushState({ scrolled: scrollY }, "", url);
      notify("");
    })
  );
}

stage.addEventListener("change", async ({ target }) => {
  if (!(target instanceof HTMLSelectElement) || !target.name) return;
  const menus = () => [...stage.querySelectorAll("select")].filter((menu) => menu.name);
  const before = new Map(menus().map((menu) => [menu.name, menu.selectedOptions[0].text]));
  // The page's first setting, such as the lesson, never gives way.
  if (!(await go(target.value, [site.settings[0], ...target.name.split(" ")]))) return;
  for (const menu of menus()) {
    if (menu.name === target.name) menu.focus({ preventScroll: true });
    else if (before.get(menu.name) !== menu.selectedOptions[0].text) menu.classList.add("gave-way");
  }
});

stage.addEventListener("click", async (event) => {
  const link = /** @type {Element} */ (event.target).closest("a[href^='?']");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const predicting = !seen.has(addressOf(viewFor(new URLSearchParams(link.search)).view).toString());
  if (!(await go(link.search))) return;
  if (predicting) stage.querySelector(`[data-verdict="${link.dataset.guess}"]`)?.removeAttribute("hidden");
  if (link.hash) document.getElementById(link.hash.slice(1))?.scrollIntoView({ block: "nearest" });
  else scrollTo(0, 0);
  stage.focus({ preventScroll: true });
});

stage.addEventListener("rl-block", async (event) => {
  const { launch, block } = /** @type {CustomEvent} */ (event).detail;
  const wanted = addressOf(/** @type {View} */ (site.live ? [wished, ""] : shown));
  wanted.set("show_pass", launch);
  wanted.set("show_block", block);
  if (await go(wanted.toString())) document.getElementById("player")?.scrollIntoView({ block: "nearest" });
});

// A view arrives after the browser would have restored the place, so each entry of the history keeps its own.
history.scrollRestoration = "manual";
let scrollTimer = 0;
addEventListener("scroll", () => {
  clearTimeout(scrollTimer);
  scrollTimer = setTimeout(() => shown && history.replaceState({ scrolled: scrollY }, ""), 150);
});
addEventListener("popstate", followAddress);
followAddress();
