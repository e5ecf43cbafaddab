// The controls above the picture. They tell the player what to do, and mirror its state.

const ICONS = {
  play: "M7 4.5v15l13-7.5z",
  pause: "M6 5h4.2v14H6zM13.8 5H18v14h-4.2z",
  previous: "M6 6h2.2v12H6zM18 6v12l-9-6z",
  next: "M15.8 6H18v12h-2.2zM6 6v12l9-6z",
  present: "M4 4h6v2H6v4H4zM14 4h6v6h-2V6h-4zM4 14h2v4h4v2H4zM18 14h2v6h-6v-2h4z",
};
const SPEEDS = [0.25, 0.5, 1, 2, 4];
const CHOICES = {
  view: [
    ["tree", "Tree", "Show every step as a row"],
    ["close-up", "Close-up", "Show a map of memory, with a few threads magnified"],
  ],
  overlay: [
    ["values", "Values", "Show the value in each cell"],
    ["warps", "Warps", "A warp is 32 threads that run together. Show which warp uses each cell"],
    ["banks", "Banks", "Shared memory has 32 banks. Show the bank of each cell, and where threads must take turns"],
    ["memory", "Memory", "Global memory moves in sectors of 32 bytes. Show which of those bytes a warp really uses"],
  ],
};

const icon = (name) =>
  svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
const button = (label, hint, onclick, content, classes = "") =>
  html("button", { type: "button", class: classes, "aria-label": label, title: hint, onclick }, content);

class Toolbar {
  constructor(player) {
    this.player = player;
    this.play = button("Play", "Play or pause (Space)", () => player.toggle(), icon("play"), "rl-play");
    this.previous = button("Previous step", "Previous step (←)", () => player.stepBy(-1), icon("previous"));
    this.next = button("Next step", "Next step (→)", () => player.stepBy(1), icon("next"));
    const speeds = SPEEDS.map((speed) =>
      html("option", { value: speed, selected: speed === player.speed && "" }, `${speed}×`),
    );
    const speed = html(
      "select",
      { "aria-label": "Speed", title: "Speed", onchange: () => (player.speed = Number(speed.value)) },
      ...speeds,
    );
    this.choices = [];
    this.details = button("Details", "Show the counters and the whole legend", () => player.toggleDetails(), "Details", "rl-details");
    this.element = html(
      "div",
      { class: "rl-toolbar" },
      html("div", { class: "rl-transport" }, this.play, this.previous, this.next),
      this.timeline(),
      speed,
      this.group("view", "View"),
      this.group("overlay", "Overlay"),
      this.details,
      html(
        "div",
        { class: "rl-actions" },
        button("Save PNG", "Save this step as a PNG image", () => player.save("png"), "PNG"),
        button("Save SVG", "Save this step as an SVG drawing", () => player.save("svg"), "SVG"),
        button("Present", "Full screen (F). Press Esc to leave", () => player.present(), icon("present")),
      ),
    );
  }

  /** A segment a step, under a transparent slider that gives dragging, focus and a role. */
  timeline() {
    const { runs } = this.player.payload;
    const count = this.player.last + 1;
    this.segments = Array.from({ length: count }, (_, step) => {
      const faulty = runs.some((run) => run.findings.some((finding) => finding.step === step));
      const names = new Set(runs.map((run) => run.steps[step]?.name).filter(Boolean));
      const name = count <= 8 && names.size === 1 ? [...names][0] : "";
      const number = step % Math.ceil(count / 24) === 0 ? String(step) : "";
      const label = html("span", { "data-name": name || null, "data-number": number });
      return html("div", { class: faulty ? "faulty" : null }, label);
    });
    this.slider = html("input", {
      type: "range",
      min: 0,
      max: this.player.last,
      step: 1,
      "aria-label": "Step",
      oninput: () => this.player.seek(Number(this.slider.value)),
    });
    const segments = html("div", { class: "rl-segments", "aria-hidden": "true" }, ...this.segments);
    return html("div", { class: "rl-timeline", style: `--steps:${count}` }, segments, this.slider);
  }

  group(setting, label) {
    const buttons = CHOICES[setting].map(([value, name, hint]) => {
      const choice = button(name, hint, () => this.player.set(setting, value), name);
      this.choices.push({ choice, setting, value, hint });
      return choice;
    });
    return html("div", { class: "rl-choice", role: "group", "aria-label": label }, ...buttons);
  }

  refresh() {
    const { step, last, playing, payload } = this.player;
    const label = playing ? "Pause" : "Play";
    if (this.play.getAttribute("aria-label") !== label) {
      this.play.setAttribute("aria-label", label);
      this.play.replaceChildren(icon(label.toLowerCase()));
    }
    this.previous.classList.toggle("spent", step === 0);
    this.next.classList.toggle("spent", step === last);
    this.details.setAttribute("aria-pressed", this.player.details);
    this.slider.value = step;
    this.slider.setAttribute(
      "aria-valuetext",
      `Step ${step}: ${payload.runs[0].steps[step]?.name ?? "finished"}`,
    );
    this.segments.forEach(
      (segment, index) => (segment.dataset.when = index < step ? "past" : index > step ? "future" : "now"),
    );
    for (const { choice, setting, value, hint } of this.choices) {
      choice.setAttribute("aria-pressed", this.player[setting] === value);
      choice.disabled = !this.player.offers(setting, value);
      choice.title = choice.disabled
        ? "This run is too large to be shown that way on this screen"
        : hint;
    }
  }
}
