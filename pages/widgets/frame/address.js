// Keeps each page's address. Only the browser knows all of it, since the player and the tour write theirs unseen by
// the server.

/** A change of these opens another screen of the clinic, which is read from its top. */
const SCREEN_KEYS = ["lesson", "stage"];
const NAVIGATION = 'a[data-testid="stTopNavLink"], a[data-testid="stTopNavDropdownLink"], a[data-testid="stSidebarNavLink"]';

/** @param {string} path */
const addressKey = (path) => `reduction-lab-address:${path}`;

function noteAddress() {
  try {
    sessionStorage.setItem(addressKey(location.pathname), location.search);
  } catch {
    // With storage denied or full, a page opens with its defaults.
  }
}

/**
 * Streamlit's menu opens a page with no settings. This opens it as the browser's Forward would, with those it had.
 * @param {MouseEvent} event
 */
function returnAsLeft(event) {
  const link = event.target instanceof Element && event.target.closest(NAVIGATION);
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  // On a phone the menu lies over the page. Its button is there only while it is open.
  setTimeout(() => /** @type {HTMLElement | null} */ (document.querySelector('[data-testid="stSidebarCollapseButton"] button'))?.click());
  const search = link.pathname !== location.pathname && sessionStorage.getItem(addressKey(link.pathname));
  if (!search || "serverAway" in document.documentElement.dataset) return;
  event.preventDefault();
  event.stopPropagation();
  history.pushState({}, "", link.pathname + search);
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * Nothing announces a change of the address, so this stands in for the two functions that make one.
 * @param {string[]} looks The player's keys that hold for other settings too.
 */
function keepAddress(looks) {
  const [push, replace] = [history.pushState.bind(history), history.replaceState.bind(history)];
  // A run that was under way when Back was pressed still announces its page, and Streamlit would push that over the
  // way forward. Only a click leaves a page, so until the next one the reader is where the history put them.
  let travelled = false;
  history.replaceState = (state, unused, address) => {
    replace(state, unused, address);
    noteAddress();
  };
  history.pushState = (state, unused, address) => {
    const [here, there] = [new URLSearchParams(location.search), new URL(address ?? "", location.href)];
    if (there.pathname !== location.pathname && travelled) return;
    if (there.pathname === location.pathname) {
      for (const key of looks) {
        const value = here.get(key);
        if (value) there.searchParams.set(key, value);
        else there.searchParams.delete(key);
      }
      if (SCREEN_KEYS.some((key) => here.get(key) !== there.searchParams.get(key))) {
        document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
      }
    }
    push(state, unused, there);
    noteAddress();
  };
  addEventListener("popstate", () => {
    travelled = true;
    noteAddress();
  });
  addEventListener("click", () => (travelled = false), { capture: true });
  addEventListener("click", returnAsLeft, { capture: true });
  noteAddress();
}
