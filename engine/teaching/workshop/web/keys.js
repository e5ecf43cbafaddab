// A clicker sends PageDown and PageUp, so those two keys alone walk the whole tour, the player's steps included.

const TYPING = "textarea, input:not([type=range]), select, [role=dialog], [role=menu]";

function tourAction(tour, event, target) {
  const paging = { PageDown: 1, PageUp: -1 }[event.key];
  if (paging && (tour.element.contains(target) || !target.closest(TYPING))) return () => tour.advance(paging);
  if (event.key === "Escape" && tour.presenting && !target.closest("textarea")) return () => tour.present(false);
  if (target.closest(TYPING) || (event.shiftKey && event.key.startsWith("Arrow"))) return null;
  const arrow = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (arrow) return () => tour.advance(arrow);
  const letter = event.key.length === 1 ? event.key.toUpperCase() : null;
  if (letter === "F") return () => tour.present();
  return letter && LETTERS.includes(letter) && (() => tour.screen?.choose(LETTERS.indexOf(letter)));
}

/** It captures, so as to come before the player's own keys. */
function listenForKeys(tour, signal) {
  const pressed = (event) => {
    if (!tour.element.isConnected) return tour.destroy();
    const [target] = event.composedPath();
    if (event.ctrlKey || event.metaKey || event.altKey || !target.closest || !event.key) return;
    const action = tourAction(tour, event, target);
    if (!action) return;
    event.preventDefault();
    action();
  };
  addEventListener("keydown", pressed, { capture: true, signal });
}
