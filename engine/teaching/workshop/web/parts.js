// Pieces that several screens of the tour share.

const LETTERS = "ABCDEFGH";
const MOST_EARLIER = 20;

const press = (label, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, ...[label].flat());
const pane = (classes, ...children) => html("div", { class: `ws-pane ${classes}` }, html("div", { class: "ws-fit" }, ...children));
const minutesOf = (stops) => stops.reduce((sum, stop) => sum + stop.minutes, 0);
const letterBox = (letter) => html("span", { class: "ws-letter" }, letter);
const waiting = (text) => html("p", { class: "ws-waiting", role: "status" }, text);
const problem = (text) => html("p", { class: "ws-problem", role: "alert" }, text);
const onPhone = () => matchMedia("(max-width: 640px)").matches;

/** Makes each pane's contents as large as there is room for, between `least` and `most` times their own size. */
function fitPanes(stage, least, most) {
  for (const room of stage.querySelectorAll(".ws-pane")) {
    const content = room.firstChild;
    const fits = (zoom) => {
      content.style.zoom = zoom;
      return room.scrollHeight <= room.clientHeight && room.scrollWidth <= room.clientWidth;
    };
    // Wrapped code is harder to read than slightly smaller code.
    const columns = Math.max(0, ...[...room.querySelectorAll(".ws-source code, .rl-difference code")].map((code) => code.textContent.length));
    const halves = room.querySelector(".rl-difference") ? 2 : 1;
    const largest = room.querySelector(".ws-evidence, .ws-tools") ? Math.max(0.82 * most, least) : most;
    let zoom = Math.min(largest, Math.max(room.clientWidth / (halves * (7.6 * columns + 56)), most * 0.62, least));
    while (!fits(zoom) && zoom > least) zoom = Math.max(least, zoom - 0.04);
    room.tabIndex = fits(zoom) ? -1 : 0;
  }
}
