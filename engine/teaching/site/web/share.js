// A picture's link and snippet, and the page as such a snippet shows it.

const PLAYER_SETTINGS = ["step", "view", "overlay"];

/** The name of the one picture to show, where this page is in another's frame. */
const embedded = new URLSearchParams(location.search).get("embed");

/**
 * The address of this view, with the player where it stands.
 * @param {string} picture
 */
function linkTo(picture) {
  const url = new URL(location.href);
  const player = document.getElementById(picture)?.querySelector(".rl-player:not([inert] *)");
  for (const name of ["embed", "theme"]) url.searchParams.delete(name);
  if (player) url.searchParams.set("step", player.getAttribute("data-step") ?? "0");
  url.hash = ["player", "tour"].includes(picture) ? "" : picture;
  return url;
}

/**
 * @param {HTMLElement} figure
 * @param {string} theme
 */
function snippetOf(figure, theme) {
  const url = linkTo(figure.id);
  url.hash = "";
  url.searchParams.set("embed", figure.id);
  if (theme) url.searchParams.set("theme", theme);
  const frame = document.createElement("iframe");
  const height = figure.querySelector(".rl-player, .ws-tour") ? 700 : figure.offsetHeight + 60;
  const attributes = { src: url, title: document.title, width: "100%", height, style: "border:0", loading: "lazy", allow: "fullscreen" };
  for (const [name, value] of Object.entries(attributes)) frame.setAttribute(name, String(value));
  return frame.outerHTML;
}

/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {HTMLElement} figure */
function openShare(figure) {
  const fill = () => {
    field("share-link").value = linkTo(figure.id).href;
    field("share-snippet").value = snippetOf(figure, field("share-theme").value);
    document.querySelectorAll("[data-copies]").forEach((button) => (button.textContent = "Copy"));
  };
  field("share-theme").onchange = fill;
  fill();
  /** @type {HTMLDialogElement} */ (byId("share")).showModal();
  field("share-link").select();
}

/**
 * A page on plain HTTP has no clipboard, so the text is selected too.
 * @param {HTMLElement} button
 */
async function copy(button) {
  const source = field(button.dataset.copies ?? "");
  source.select();
  try {
    await navigator.clipboard.writeText(source.value);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
}

document.addEventListener("click", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (target.matches(".site-share")) openShare(/** @type {HTMLElement} */ (target.closest("figure")));
  if (target.matches("[data-copies]")) copy(target);
});

if (embedded) {
  const theme = new URLSearchParams(location.search).get("theme");
  if (theme === "light" || theme === "dark") document.documentElement.style.colorScheme = theme;
  document.body.classList.add("embedded");
  const back = /** @type {HTMLAnchorElement} */ (byId("embedded"));
  const aim = () => (back.href = linkTo(embedded).href);
  back.onpointerdown = back.onfocus = aim;
  aim();
}
