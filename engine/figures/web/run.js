// One run in a player: its caption, picture, source and counts.

class RunView {
  /** `player` is told when the magnifier moves. */
  constructor(payload, run, player) {
    Object.assign(this, { payload, run, player });
    this.caption = html("p", { class: "rl-caption", "aria-live": "polite" });
    this.alarm = html("div", { class: "rl-alarm", hidden: "" });
    this.code = filled(
      fromPanel("rl-code", run.source),
      { tabindex: 0, role: "group", "aria-label": "Kernel source" },
      [],
    );
    for (const { lines, headline } of run.findings) {
      for (const line of lines.map((number) => this.line(number)).filter(Boolean)) {
        line.classList.add("faulty");
        line.title ||= headline;
      }
    }
    this.counters = new Counters(payload.counts, run.totals);
    this.litLine = html("div", { class: "rl-code rl-lit-line", "aria-hidden": "true" });
    const heading =
      payload.runs.length > 1 &&
      html("div", { class: "rl-heading" }, html("b", {}, run.title), fromPanel("", run.result));
    this.side = html(
      "div",
      { class: "rl-side" },
      this.alarm,
      payload.source && this.code,
      html("div", { class: "rl-counts-key" }, run.place),
      this.counters.element,
    );
    this.element = html(
      "section",
      { class: "rl-run", "aria-label": run.title },
      html("div", { class: "rl-main" }, heading, this.caption, payload.source && this.litLine),
      this.side,
    );
    // The listing has no size until it is in sight, and gets another when the player fills the screen.
    this.observer = new ResizeObserver(() => this.scrollToLitLine());
  }

  /** `run` has this run's pictures: for a wide screen, and perhaps for a phone. */
  layOut(run) {
    this.destroy();
    this.run = run;
    this.layout = layoutOf(run);
    this.picture = new Picture(this.payload.style, run.pieces, this.layout.canvas);
    this.motion = new Motion(this.picture);
    this.inspector = new Inspector(this.picture, run, (sentence) => this.writeCaption(sentence));
    this.magnifier = new Magnifier(this, (place) => this.player.magnify(place));
    this.caption.parentElement.append(this.picture.element);
    this.observer.observe(this.code);
  }

  line(number) {
    return this.code.querySelector(`[data-line="${Number(number)}"]`);
  }

  /** A run that is shorter than its partner rests on its last step. */
  show({ step, view, overlay, theme, place, details, counted }, duration) {
    const last = Math.max(this.run.steps.length - 1, 0);
    this.step = Math.min(step, last);
    this.finished = step > last;
    const steps = [this.step, this.step + 1, this.step - 1];
    const [frame, ...likely] = this.magnifier.over(this.layout.frames[view][overlay], steps, overlay, place);
    this.frame = frame;
    this.legend = this.layout.legends[overlay];
    this.drawLegend(details && this.legend, theme);
    this.picture.draw(frame, theme, likely);
    this.inspector.show(frame, this.step);
    const flights = this.run.flights[frame.flights].slice(frame.grounded ?? 0);
    const boxed = ([source, target, ...rest]) => [this.run.boxes[source], this.run.boxes[target], ...rest];
    if (duration && !this.finished) this.motion.play(flights.map(boxed), theme, duration);
    else this.motion.stop();

    const now = this.run.steps[this.step];
    this.counters.show(counted, now?.counts);
    const findings = this.run.findings.filter((finding) => finding.step === this.step);
    this.alarm.hidden = !findings.length;
    this.alarm.replaceChildren(
      ...findings.map(({ headline, what }) => html("b", { title: what }, `⚠ ${headline}`)),
    );
    this.lightLine(now?.line);
  }

  writeCaption(instead) {
    this.sentence = instead;
    const now = this.run.steps[this.step];
    const last = this.step === this.run.steps.length - 1;
    const more =
      last && this.run.omittedSteps ? ` ${grouped(this.run.omittedSteps)} more steps are not shown.` : "";
    const chip = instead ? "Made of" : this.finished ? "Finished" : `Step ${this.step}`;
    const text = instead || (now ? now.caption + more : "This block has no steps.");
    this.caption.classList.toggle("making", Boolean(instead));
    this.caption.replaceChildren(html("b", {}, chip), html("span", { title: text }, text));
  }

  /** The entries that the picture's own legend leaves out. */
  drawLegend(legend, theme) {
    if (this.key && this.key.canvas !== legend?.canvas) {
      this.key.destroy();
      this.key = null;
    }
    if (!legend) return;
    this.key ??= new Picture(this.payload.style, this.run.pieces, legend.canvas);
    this.key.element.className = "rl-picture rl-legend";
    this.key.element.style.setProperty("--tall", this.layout.canvas.light.height);
    this.picture.element.after(this.key.element);
    this.key.draw(legend.frame, theme);
  }

  lightLine(number) {
    this.code.querySelector(".lit")?.classList.remove("lit");
    const line = this.line(number);
    this.litLine.replaceChildren(line?.cloneNode(true) ?? "");
    line?.classList.add("lit");
    this.scrollToLitLine();
  }

  scrollToLitLine() {
    const line = this.code.querySelector(".lit");
    if (!line) return;
    const { scrollTop, clientHeight } = this.code;
    const margin = Math.min(2 * line.offsetHeight, clientHeight / 3);
    if (line.offsetTop < scrollTop + margin || line.offsetTop + line.offsetHeight > scrollTop + clientHeight - margin) {
      const centred = line.offsetTop + (line.offsetHeight - clientHeight) / 2;
      this.code.scrollTop = ([...this.code.children].find((each) => each.offsetTop >= centred - 1) ?? line).offsetTop;
    }
  }

  destroy() {
    this.observer.disconnect();
    this.motion?.stop();
    this.picture?.destroy();
    this.drawLegend(null);
  }
}
