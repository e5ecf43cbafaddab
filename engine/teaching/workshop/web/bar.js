// The two rows above every screen: where the reader is in the tour, and in this stop.

class Bar {
  constructor(tour) {
    this.tour = tour;
    this.dots = new Map();
    // The contents serve the keyboard, without a stop at every dot.
    const dot = (stop) => {
      const title = `${stop.title} (${stop.minutes} min)`;
      const button = press(String(tour.outline.indexOf(stop) + 1), () => tour.open(stop), { tabindex: -1, title, "aria-label": title });
      this.dots.set(stop, button);
      return button;
    };
    const rail = tour.parts.map(([part, stops]) => html("div", { role: "group", "aria-label": part }, ...stops.map(dot)));
    this.routes = [true, false].map((coreOnly) => press(coreOnly ? "Short" : "All", () => tour.setRoute(coreOnly), {
      title: coreOnly ? "Visit only the stops of the short tour" : "Visit every stop",
    }));
    this.present = press("Present", () => tour.present(), { title: "Fill the screen (F); Esc leaves" });
    this.top = html(
      "nav",
      { class: "ws-bar", "aria-label": "Tour" },
      press("Contents", () => tour.open(null)),
      html("div", { class: "ws-rail" }, ...rail),
      html("div", { class: "ws-switch", role: "group", "aria-label": "Route" }, ...this.routes),
      this.present,
    );

    this.title = html("h2", { "aria-live": "polite" });
    this.about = html("span", { class: "ws-about" });
    this.beats = [0, 1, 2].map((beat) => press("", () => tour.show(beat)));
    this.next = press("", (event) => this.goOn(event), { class: "primary ws-next" });
    this.head = html(
      "div",
      { class: "ws-head" },
      html("div", { class: "ws-title" }, this.title, this.about),
      html("div", { class: "ws-beats", role: "group", "aria-label": "This stop" }, ...this.beats),
      html("div", { class: "ws-onward" }, press("←", () => tour.turn(-1), { "aria-label": "Back", title: "Back (PageUp)" }), this.next),
    );
  }

  /** "Run it and watch" starts the run. After a click by the mouse, Space should pause that, not press this again. */
  goOn({ detail: clicks }) {
    const { tour } = this;
    tour.turn(1);
    if (clicks) tour.stage.focus({ preventScroll: true });
    if (!tour.presenting && !calm()) tour.player?.toggle();
  }

  refresh() {
    const { stop, screen, beat, memory, coreOnly, presenting, outline } = this.tour;
    for (const [each, dot] of this.dots) {
      const states = [each.kind, memory.of(each.name).done && "done", coreOnly && !each.core && "skipped"];
      dot.className = ["ws-dot", ...states].filter(Boolean).join(" ");
      dot.ariaCurrent = each === stop ? "step" : null;
    }
    this.routes.forEach((button, index) => button.setAttribute("aria-pressed", coreOnly === (index === 0)));
    this.present.textContent = presenting ? "Leave" : "Present";
    this.head.hidden = !stop;
    if (!stop) return;
    if (this.title.textContent !== stop.title) this.title.textContent = stop.title;
    this.about.textContent = `${stop.kind === "exercise" ? "Exercise" : stop.part} · stop ${outline.indexOf(stop) + 1} · ${stop.minutes} min`;
    this.beats.forEach((button, index) => {
      button.textContent = screen.beats[index];
      button.ariaCurrent = index === beat ? "step" : null;
    });
    this.next.textContent = `${screen.onward[beat] ?? (this.tour.neighbour(1) ? "Next stop" : "Finish")} →`;
  }
}
