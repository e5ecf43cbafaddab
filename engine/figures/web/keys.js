// One keyboard, perhaps several players: keys go to the one in use, and never to one while the user types.

const players = new Set();
/** Whether the pointer put the focus where it is. Who tabs to a group of options needs the arrows there. */
let clicked = false;
const KEEPS_KEYS =
  "input, textarea, select, [contenteditable], [role=textbox], [role=slider], [role=listbox], [role=option], " +
  "[role=radiogroup], [role=tablist], [role=menu], [role=dialog], [role=grid]";

/** A menu keeps the focus after a choice, but while it is shut it has no use for the keys that step. */
function keepsKey(target, key) {
  const shut = "select, [role=combobox]:not([aria-expanded=true]), [role=radiogroup] *";
  if (target.matches(shut) && ["ArrowLeft", "ArrowRight", "PageUp", "PageDown"].includes(key)) {
    return target.closest("[role=dialog]") || (target.closest("[role=radiogroup]") && !clicked);
  }
  return target.closest(KEEPS_KEYS) && !target.closest(".rl-timeline");
}

function visibleHeight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return Math.min(bottom, innerHeight) - Math.max(top, 0);
}

function playerInUse(target) {
  for (const player of players) if (!player.element.isConnected) player.destroy();
  const seen = [...players].filter((player) => visibleHeight(player.element) > 60);
  return (
    seen.find((player) => player.presenting) ??
    seen.find((player) => player.element.contains(target)) ??
    seen.sort((a, b) => b.usedAt - a.usedAt || visibleHeight(b.element) - visibleHeight(a.element))[0]
  );
}

function actionFor(event, target, player) {
  const within = player.element.contains(target);
  const { inspector, magnifier } =
    player.views.find((view) => view.element.contains(target)) ?? player.views[0];
  if (event.shiftKey && event.key.startsWith("Arrow")) {
    const [along, between] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[
      event.key
    ];
    return within && (() => inspector.walk(along, between));
  }
  const pressable = target.closest("button, a, summary");
  return {
    ...(magnifier.frame.magnifier && { ...magnifier.keys, "=": magnifier.keys["+"] }),
    ArrowRight: () => player.stepBy(1),
    PageDown: () => player.stepBy(1),
    ArrowLeft: () => player.stepBy(-1),
    PageUp: () => player.stepBy(-1),
    Home: within && (() => player.seek(0)),
    End: within && (() => player.seek(player.last)),
    " ": !pressable && (() => player.toggle()),
    Enter: within && !pressable && (() => inspector.choose(inspector.focus)),
    f: () => player.present(),
    F: () => player.present(),
    Escape:
      (within || player.presenting) &&
      (() => (inspector.chosen ? inspector.choose(null) : player.present(false))),
  }[event.key];
}

function pressed(event) {
  const [target] = event.composedPath();
  if (event.key === "Tab") clicked = false;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || !target.closest) return;
  const player = !keepsKey(target, event.key) && playerInUse(target);
  const action = player && actionFor(event, target, player);
  if (!action) return;
  event.preventDefault();
  if (target.closest(KEEPS_KEYS)) event.stopPropagation();
  action();
}

// It captures, since a menu's own listeners would take the key.
document.addEventListener("keydown", pressed, { capture: true });
document.addEventListener("pointerdown", () => (clicked = true), { capture: true });

// A finding's "Show me" button, wherever it is on the page.
document.addEventListener("click", (event) => {
  const { rlPlayer, rlStep } = event.target.closest?.("[data-rl-step]")?.dataset ?? {};
  const player =
    rlPlayer && [...players].find(({ name, element }) => name === rlPlayer && element.isConnected);
  if (!player) return;
  player.element.scrollIntoView({ block: "center", behavior: calm() ? "auto" : "smooth" });
  player.element.focus({ preventScroll: true });
  player.pause();
  player.go(Number(rlStep), true);
});

document.addEventListener("fullscreenchange", () => {
  if (!document.fullscreenElement) players.forEach((player) => player.present(false));
});
