// Hands the pieces that Python laid out to Plotly, and scales the result to the room available.

function figureOf(style, theme, pieces, canvas, frames) {
  const paths = {};
  for (const index of frames.flatMap((frame) => frame.paths)) {
    const [ink, parts] = pieces.paths[index];
    paths[ink] = (paths[ink] ?? "") + parts.map((part) => `M${pieces.outlines[part]}`).join("");
  }
  const marks = frames.map((frame) => frame.marks).filter(Boolean);
  for (const [ink, data] of marks.flatMap((each) => each.paths)) paths[ink] = (paths[ink] ?? "") + data;
  const shapes = style.shapes[theme]
    .filter((shape) => shape.name in paths)
    .map((shape) => ({ ...shape, path: paths[shape.name] }));
  const labels = frames
    .flatMap((frame) => frame.labels)
    .flatMap((index) => pieces.labels[index])
    .map((word) => pieces.words[word])
    .concat(marks.flatMap((each) => each.words));
  const column = (index, convert = (value) => value) => labels.map((label) => convert(label[index]));
  const text = {
    type: "scatter",
    mode: "text",
    x: column(0),
    y: column(1),
    text: column(2),
    textposition: column(5, (anchor) => style.positions[anchor]),
    textfont: {
      size: column(3),
      color: column(4, (name) => style.palettes[theme][name]),
      family: column(6, (face) => style.fonts[face]),
      weight: column(6, (face) => (face === "bold" ? 700 : 400)),
    },
  };
  return { data: [text], layout: { ...structuredClone(canvas[theme]), shapes } };
}

class Picture {
  constructor(style, pieces, canvas) {
    Object.assign(this, { style, pieces, canvas });
    const { width, height } = canvas.light;
    this.width = width;
    this.plots = new Map();
    this.stage = html("div", { class: "rl-stage", "aria-hidden": "true" });
    this.overlay = svg("svg", { class: "rl-overlay", viewBox: `0 0 ${width} ${height}` });
    this.element = html(
      "div",
      { class: "rl-picture", style: `--w:${width};--h:${height}` },
      this.stage,
      this.overlay,
    );
    this.observer = new ResizeObserver(([entry]) => {
      this.stage.style.transform = `scale(${entry.contentRect.width / width})`;
    });
    this.observer.observe(this.element);
  }

  /** Shows a frame. Those `likely` to be wanted next are drawn in idle time, so that a step is only a swap. */
  draw(frame, theme, likely = []) {
    for (const [each, plot] of this.plots) {
      if (theme === this.theme && (each === frame || likely.includes(each))) continue;
      this.plots.delete(each);
      Plotly.purge(plot);
    }
    this.theme = theme;
    this.stage.replaceChildren(this.plotOf(frame));
    this.waiting = likely.filter((each) => each && !this.plots.has(each));
    afterPaint(() => this.drawAhead());
  }

  /** Plotly draws off the page, where it forces no layout. */
  plotOf(frame) {
    if (!this.plots.has(frame)) {
      const { data, layout } = figureOf(this.style, this.theme, this.pieces, this.canvas, [frame]);
      this.plots.set(frame, html("div", { class: "rl-plot" }));
      Plotly.newPlot(this.plots.get(frame), data, layout, { staticPlot: true, typesetMath: false });
    }
    return this.plots.get(frame);
  }

  drawAhead() {
    if (!this.waiting.length) return;
    (globalThis.requestIdleCallback ?? setTimeout)(() => {
      if (this.waiting.length) this.plotOf(this.waiting.shift());
      this.drawAhead();
    });
  }

  /** A pointer event's place, in the picture's own pixels. */
  locate(event) {
    const bounds = this.element.getBoundingClientRect();
    const scale = this.width / bounds.width;
    return [(event.clientX - bounds.left) * scale, (event.clientY - bounds.top) * scale];
  }

  destroy() {
    this.observer.disconnect();
    this.waiting = [];
    this.plots.forEach((plot) => Plotly.purge(plot));
    this.plots.clear();
    this.element.remove();
  }
}

const rectangleOf = ([x, y, width, height], attributes = {}) =>
  svg("rect", { x, y, width, height, rx: Math.min(width, height) >= 11 ? 3 : 0, ...attributes });
