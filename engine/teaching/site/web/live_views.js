// The live site's part in showing views: its controls, and views that are computed instead of loaded.

/** @returns {(HTMLInputElement | HTMLSelectElement)[]} */
const liveControls = () => [.../** @type {NodeListOf<HTMLInputElement>} */ (stage.querySelectorAll("[data-setting]"))];

/** The view and overlay that the address asks the player for. */
function chosenPictures() {
  const address = new URLSearchParams(location.search);
  return { view: address.get("view"), overlay: address.get("overlay") };
}

/** Any new view cancels the run that is under way. @param {View} view */
function beginLive([settings, file]) {
  cancelLive();
  wished = settings;
  stage.classList.toggle("live", !file);
  if (!file) ownNumbers.place(settings.data === "own");
}

/** The view's HTML, or undefined if it was refused or cancelled. It fills in the view's settings. @param {View} view */
async function computed(view) {
  const reply = await runLive(view[0], chosenPictures());
  if (reply.html || reply.error) ownNumbers.show(reply);
  if (reply.error) {
    notify(reply.error, reply.app ? " to go further." : "");
    stage.classList.add("awaiting");
  }
  if (reply.settings) view[0] = reply.settings;
  return reply.html;
}

/** Call it before the view is replaced, and its result after. The focus then stays where it was. */
function keepControls() {
  const focused = /** @type {HTMLInputElement} */ (document.activeElement);
  const setting = focused.dataset.setting;
  const typing = focused.matches("input[data-setting]") && focused.value !== focused.dataset.sent && focused.value !== focused.defaultValue;
  return () => {
    stage.classList.remove("awaiting");
    ownNumbers.place(wished.data === "own" && !embedded);
    const same = setting ? liveControls().find((each) => each.dataset.setting === setting) : focused;
    if (same?.isConnected) same.focus({ preventScroll: true });
    if (same && typing) same.value = focused.value;
  };
}

/** On arrival at a view that must be computed, the nearest recorded one lends its controls. @param {View} view */
async function showControlsFor(view) {
  if (!(await display(nearestView(addressOf(view)).view, () => {}))) return false;
  stage.classList.add("awaiting");
  for (const control of liveControls()) control.value = view[0][control.dataset.setting ?? ""] ?? control.value;
  return true;
}

/**
 * Shows the view with some settings changed.
 * @param {Settings} changes
 * @param {string[]} resets The settings that go back to their defaults.
 * @param {boolean} [leads] Whether the other settings give way, if that leads from one recording to another.
 */
function choose(changes, resets, leads = false) {
  const wanted = addressOf([{ ...wished, ...changes }, ""]);
  resets.forEach((name) => wanted.delete(name));
  const nearest = nearestView(wanted, Object.keys(changes)).view;
  const fits = site.settings.slice(0, 2).every((name) => name === "n" || nearest[0][name] === wanted.get(name));
  const recorded = shown?.[1] && wished === shown[0];
  return openView(leads && recorded && fits ? nearest : viewFor(wanted).view);
}

/** The player wants another view or overlay, or a phone's layout. @param {Element} holder @param {object} choice */
async function addPictures(holder, choice) {
  if (!shown || shown[1] || wished !== shown[0] || stage.ariaBusy === "true") return;
  const { html, error } = await runLive(shown[0], choice);
  const data = html && parsed(html).querySelector('.rl-embed[data-kind="player"]')?.textContent;
  if (error) notify(error);
  if (data && holder.isConnected) Reflect.get(holder, "mounted").add(JSON.parse(data).payload);
}

byId("view").addEventListener("change", async ({ target }) => {
  const control = /** @type {HTMLInputElement} */ (target);
  const { setting, resets = "", leads } = control.dataset;
  if (!setting) return;
  control.dataset.sent = control.value;
  const count = plainCount(control.value);
  const value = control.matches("input") && Number.isSafeInteger(count) ? String(count) : control.value.trim();
  const arrived = await choose({ [setting]: value }, resets.split(" "), Boolean(leads));
  if (arrived && setting.startsWith("show_")) document.getElementById("player")?.scrollIntoView({ block: "nearest" });
});

// A player asks as it is mounted, which is before its view counts as shown.
byId("view").addEventListener("rl-missing", (event) => {
  setTimeout(addPictures, 0, event.target, /** @type {CustomEvent} */ (event).detail);
});

narrow.addEventListener("change", () => {
  const holder = stage.querySelector('.rl-embed[data-kind="player"]');
  if (holder && narrow.matches) addPictures(holder, chosenPictures());
});
