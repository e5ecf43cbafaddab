// The magnifier, once the reader has moved or zoomed it: any run of a map's cells, large enough to read.
// Until then it shows the moves that Python laid out.

/**
 * @typedef {{ map: number, centre: number, zoom: number }} Place Which map, which of its cells, and how near.
 * @typedef {{ paths: [string, string][], words: (string | number)[][] }} Marks Drawn beside a frame's pieces.
 */

/** From near to far: how many times the least number of columns, and how many lines. */
const ZOOMS = [
  [1, 1],
  [1, 2],
  [2, 2],
  [2, 4],
  [2, 8],
];
const FIRST_ZOOM = 2;
const LENS_HEAD = 20;
const LENS_GUTTER = 36;
const DRAG_PIXELS = 5;

/** The most digits of a number that fit a cell, and their size. @param {string} text @param {number} room @param {number} largest */
function fittedNumber(text, room, largest) {
  const number = Number(text);
  const rounded = [4, 3, 2].map((digits) => String(Number(number.toPrecision(digits))));
  const powers = [2, 1].map((digits) => number.toExponential(digits).replace("+", ""));
  const spellings = Number.isNaN(number) ? [text] : [...(/^-?\d+$/.test(text) ? [text] : rounded), ...powers];
  const sizeOf = (/** @type {string} */ each) => Math.min(largest, Math.floor(room / (0.56 * each.length)));
  const best = spellings.find((each) => sizeOf(each) >= 10) ?? "";
  return { text: best, size: sizeOf(best) };
}

/** Plotly reads tags and entities in any text, and TeX between dollar signs. @param {string} text */
const plotted = (text) => text.replace(/[&<>$]/g, (sign) => `&#${sign.charCodeAt(0)};`);

class Magnifier {
  /** @param {any} view A RunView. @param {(place: Place | null) => void} onMove */
  constructor(view, onMove) {
    this.view = view;
    this.onMove = onMove;
    /** @type {Place | null} */
    this.place = null;
    this.wheel = 0;
    /** @type {any} */
    this.frame = null;
    /** @type {Map<object, object>} */
    this.moved = new Map();
    const [x, y, width, height] = view.layout.lens ?? [0, 0, 0, 0];
    this.room = [x + LENS_GUTTER, y + LENS_HEAD, width - LENS_GUTTER - 2, height - LENS_HEAD - 4];
    this.zooms = ZOOMS.filter(([, lines]) => this.room[3] / lines >= 13);
    /** @type {[string, string, string, () => void][]} */
    const actions = [
      ["Zoom in", "+", "+", () => this.zoomBy(-1)],
      ["Zoom out", "-", "−", () => this.zoomBy(1)],
      ["Earlier cells", ",", "‹", () => this.moveBy(-1)],
      ["Later cells", ".", "›", () => this.moveBy(1)],
      ["Follow the step", "0", "↺", () => this.onMove(null)],
    ];
    this.keys = Object.fromEntries(actions.map(([, key, , action]) => [key, action]));
    const canvas = view.layout.canvas.light;
    const box = `top:${(100 * y) / canvas.height}%;height:${(100 * height) / canvas.height}%;left:${(100 * (x + width)) / canvas.width}%`;
    this.buttons = html(
      "div",
      { class: "rl-lens", role: "group", "aria-label": "Magnifier", style: box },
      ...actions.map(([name, key, sign, action]) =>
        button(name, `${name} (${key}). You can also drag over the map.`, action, sign),
      ),
    );
    view.picture.element.append(this.buttons);
    this.listen(view.picture.element);
  }

  /** It captures, so as to come before the inspector. @param {HTMLElement} element */
  listen(element) {
    /** @type {PointerEvent | null} */
    let pressed = null;
    let dragged = false;
    const cellAt = (/** @type {MouseEvent} */ event) => {
      const cell = this.view.inspector.find(this.view.picture.locate(event));
      return cell?.spot.inks ? cell : null;
    };
    const onButtons = (/** @type {Event} */ event) => event.composedPath().includes(this.buttons);
    element.addEventListener("pointerdown", (event) => {
      [pressed, dragged] = [cellAt(event) && event, false];
    });
    element.addEventListener("pointermove", (event) => {
      if (!pressed || !event.buttons) return;
      dragged ||= Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > DRAG_PIXELS;
      const cell = dragged && cellAt(event);
      if (cell) this.moveTo(cell);
    });
    const click = (/** @type {MouseEvent} */ event) => {
      const cell = onButtons(event) ? null : cellAt(event);
      if (!cell || (cell.spot.numbered && !dragged)) return;
      event.stopImmediatePropagation();
      this.moveTo(cell);
    };
    element.addEventListener("click", click, { capture: true });
    this.buttons.addEventListener("click", (/** @type {Event} */ event) => event.stopPropagation());
    const pinch = (/** @type {WheelEvent} */ event) => {
      if (!event.ctrlKey || !this.frame?.magnifier) return;
      event.preventDefault();
      this.wheel += event.deltaY;
      if (Math.abs(this.wheel) < 30) return;
      this.zoomBy(Math.sign(this.wheel));
      this.wheel = 0;
    };
    element.addEventListener("wheel", pinch, { passive: false });
  }

  /** @param {any} frame @returns {any[]} */
  mapsOf(frame) {
    return frame.spots
      .map((/** @type {number} */ index) => this.view.run.spots[index])
      .filter((/** @type {any} */ spot) => spot.inks);
  }

  /** Where it is, or else where the moves that it shows are. @returns {Place} */
  get current() {
    if (this.place) return this.place;
    const maps = this.mapsOf(this.frame);
    const slot = slotAt(this.view.run.spots[this.frame.spots[0]], 0);
    const map = Math.max(
      0,
      maps.findIndex((spot) => slot >= spot.slots && slot < spot.slots + spot.count),
    );
    return { map, centre: slot - maps[map].slots, zoom: 1 };
  }

  /** The cells that a place covers. @param {any} frame @param {Place} place */
  windowAt(frame, place) {
    const maps = this.mapsOf(frame);
    const map = maps[Math.min(place.map, maps.length - 1)];
    const [times, lines] = this.zooms[Math.min(place.zoom, this.zooms.length - 1)];
    const columns = times * (this.room[2] < 400 ? 4 : 8);
    const count = Math.min(columns * lines, map.count);
    const aligned = Math.floor(clamp(place.centre, 0, map.count - 1) / columns) - Math.floor((lines - 1) / 2);
    const first = columns * clamp(aligned, 0, Math.max(0, Math.ceil(map.count / columns) - lines));
    return { maps, map, columns, lines, first, count: Math.min(count, map.count - first) };
  }

  /** @param {{ spot: any, index: number }} cell */
  moveTo({ spot, index }) {
    const place = {
      map: this.mapsOf(this.frame).indexOf(spot),
      centre: index,
      zoom: this.place?.zoom ?? FIRST_ZOOM,
    };
    const same =
      place.map === this.place?.map &&
      this.windowAt(this.frame, place).first === this.windowAt(this.frame, this.place).first;
    if (!same) this.onMove(place);
  }

  /** A whole window on, and from the end of one map to the next. @param {number} direction */
  moveBy(direction) {
    const place = this.current;
    const { maps, map, columns, lines, first, count } = this.windowAt(this.frame, place);
    const next = maps.indexOf(map) + direction;
    if (direction > 0 ? first + count < map.count : first > 0) {
      const centre = first + (direction * lines + Math.floor((lines - 1) / 2)) * columns;
      this.onMove({ ...place, centre: clamp(centre, 0, map.count - 1) });
    } else if (maps[next]) {
      this.onMove({ ...place, map: next, centre: direction > 0 ? 0 : maps[next].count - 1 });
    }
  }

  /** @param {number} outwards */
  zoomBy(outwards) {
    this.onMove({ ...this.current, zoom: clamp(this.current.zoom + outwards, 0, this.zooms.length - 1) });
  }

  /**
   * The frames to draw for a step and its neighbours.
   * @param {any[]} frames @param {number[]} steps @param {string} overlay @param {Place | null} place
   */
  over(frames, steps, overlay, place) {
    if (place !== this.place) this.moved.clear();
    this.place = place;
    this.frame = frames[steps[0]];
    this.buttons.hidden = !this.frame.magnifier;
    this.buttons.lastChild.setAttribute("aria-pressed", !place);
    return steps.map((step) => {
      const frame = frames[step];
      if (!place || !frame?.magnifier) return frame;
      if (!this.moved.has(frame)) this.moved.set(frame, this.replaced(frame, step, overlay, place));
      return this.moved.get(frame);
    });
  }

  /** @param {any} frame @param {number} step @param {string} overlay @param {Place} place */
  replaced(frame, step, overlay, place) {
    const { map, columns, lines, first, count } = this.windowAt(frame, place);
    const [left, top, width, height] = this.room;
    const [lefts, widths] = [[left], [width / columns]];
    const lens = {
      kind: "cells",
      step,
      instead: map.instead,
      slots: map.slots + first,
      count,
      columns,
      lefts,
      widths,
      top,
      height: Math.min(height / lines, 72),
    };
    const inks = map.inks.flatMap((/** @type {number} */ ink, /** @type {number} */ at) =>
      at % 2 ? [] : Array(map.inks[at + 1]).fill(this.view.picture.style.shapes.light[ink].name),
    );
    const marks = this.marks(lens, inks.slice(first), overlay);
    for (let from = first; from < first + count;) {
      const to = Math.min(first + count, (Math.floor(from / map.columns) + 1) * map.columns);
      const [x, y, each, tall] = boxAt(map, from);
      marks.paths.push(["magnified", outline([x, y, each * (to - from), tall])]);
      from = to;
    }
    const [paths, labels, spots, flights] = frame.magnifier;
    const rest = {
      paths: frame.paths.slice(paths),
      labels: frame.labels.slice(labels),
      spots: frame.spots.slice(spots),
    };
    return { ...frame, ...rest, marks, lens, grounded: flights };
  }

  /** @param {any} lens The spot of the magnified cells. @param {string[]} inks @param {string} overlay @returns {Marks} */
  marks(lens, inks, overlay) {
    const { facts } = this.view.inspector;
    /** @type {Marks} */
    const marks = { paths: [], words: [] };
    /** @param {number} x @param {number} y @param {{ text: string, size: number }} words @param {string} colour */
    const write = (x, y, { text, size }, colour, anchor = "middle", face = "plain") =>
      marks.words.push([x, y + size / 10, plotted(text), size, colour, anchor, face]);
    const [from, to] = [0, lens.count - 1].map((index) => facts.place(lens.slots + index));
    const what = { values: `after step ${lens.step}`, warps: "by warp", banks: "by bank", memory: "by sector" }[overlay];
    const span = `${from.index}${lens.count > 1 ? `…${to.index}` : ""}`;
    const heading = `${facts.indexed({ name: from.strip.name.slice(0, 20) }, span)} ${what}`;
    write(lens.lefts[0], lens.top - 9, { text: heading, size: 11.5 }, "text", "start", "bold");
    for (let index = 0; index < lens.count; index++) {
      const [x, y, width, height] = boxAt(lens, index);
      const [slot, ink] = [lens.slots + index, inks[index]];
      const colour = this.view.picture.style.textOn[ink];
      const value = facts.valueIn(lens, slot);
      const { bank, sector } = facts.place(slot);
      const tag = overlay === "warps" ? facts.warpAt(lens.step, slot) : { banks: bank, memory: sector }[overlay];
      const text = overlay === "values" ? (value < 0 ? "" : facts.run.values.text[value]) : String(tag ?? "");
      const tall = height >= 38;
      marks.paths.push([ink, outline([x + 1, y + 1, width - 2, height - 2])]);
      if (ink === "padding")
        marks.paths.push([
          "slash",
          `M${x + 1},${y + 8}L${x + 8},${y + 1}M${x + width - 8},${y + height - 1}L${x + width - 1},${y + height - 8}`,
        ]);
      if (text)
        write(
          x + width / 2,
          y + height / 2,
          fittedNumber(text, width - 5, Math.min(height - 3, tall ? 16 : 14)),
          colour,
        );
      const place = { text: String(facts.place(slot).index), size: 10 };
      if (index % lens.columns === 0) write(x - 4, y + height / 2, place, "muted", "end");
      if (!tall) continue;
      write(x + width / 2, y + height * 0.2, { ...place, text: `[${place.text}]` }, colour);
      const sum = overlay === "values" ? facts.working(lens.step, slot) : "";
      if (sum.length * 5.4 < width - 4)
        write(x + width / 2, y + height * 0.81, { text: sum, size: 10 }, colour);
    }
    return marks;
  }
}
