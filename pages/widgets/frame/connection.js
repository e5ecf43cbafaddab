// Says that the server is away, where a presenter can see it, and leaves what is on show working.
//
// Meanwhile the root element has `data-server-away`. The document hears `rl-server-away` and `rl-server-back`.

/** Streamlit's own dialog lies behind a presenter, and takes the keyboard and the mouse from the whole page. */
function dismissDialog() {
  for (const dialog of document.querySelectorAll('[data-testid="stDialog"]')) {
    const close = dialog.querySelector('button[aria-label="Close"]');
    if (close instanceof HTMLElement && dialog.querySelector("h2")?.textContent === "Connection error") close.click();
  }
}

/** @param {HTMLElement} app */
function watchConnection(app) {
  const banner = Object.assign(document.createElement("div"), {
    className: "rl-server-away",
    popover: "manual",
    role: "alert",
    textContent: "Connection error: waiting for the server to come back.",
  });
  const root = document.documentElement;
  const dialogs = new MutationObserver(dismissDialog);
  /** The popover that was shown last lies on top. */
  const raise = () => {
    if (!banner.isConnected) return;
    banner.togglePopover(false);
    banner.togglePopover(true);
  };
  document.addEventListener("toggle", ({ target }) => target !== banner && raise(), { capture: true });
  document.addEventListener("fullscreenchange", raise);

  new MutationObserver(() => {
    const away = app.dataset.testConnectionState !== "CONNECTED";
    if (away === banner.isConnected) return;
    root.toggleAttribute("data-server-away", away);
    if (away) {
      document.body.append(banner);
      raise();
      dialogs.observe(document.body, { childList: true, subtree: true });
    } else {
      banner.remove();
      dialogs.disconnect();
    }
    document.dispatchEvent(new Event(away ? "rl-server-away" : "rl-server-back"));
  }).observe(app, { attributeFilter: ["data-test-connection-state"] });
}
