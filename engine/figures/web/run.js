// One run in a player: its caption, picture, source and counts.

class RunView {
  /** `player` is told when the magnifier moves, and when the counts are to be explained. */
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
    this.tallies = payload.counts.map(() => html("b"));
    const counts = payload.counts.map(({ name, meaning, worst }, index) => {
      const total = html("span", {}, `${worst ? "worst" : "total"} ${grouped(run.totals[index])}`);
      const hint = `${meaning}\nIn bold: this step. Beside it: all steps.`;
      return html("div", { title: hint }, html("dt", {}, name), html("dd", {}, this.tallies[index], total));
    });
    const heading =
      payload.runs.length > 1 &&
      html("div", { class: "rl-heading" }, html("b", {}, run.title), fromPanel("", run.result));
    const explain = () => player.explain();
    const help = (words, action) => button("What the counters mean", null, action, words, "rl-help");
    const key = html(
      "div",
      { class: "rl-counts-key" },
      html("b", {}, run.place),
      help("What do these count?", explain),
    );
    this.element = html(
      "section",
      { class: "rl-run", "aria-label": run.title },
      html("div", { class: "rl-main" }, heading, this.caption),
      html(
        "div",
        { class: "rl-side" },
        this.alarm,
        payload.source && this.code,
        key,
        html("dl", { class: "rl-counts", onclick: explain }, ...counts, help("?", null)),
      ),
    );
  }

  /** `layout` is the run itself, for a wide screen, or its `phone`. */
  layOut(layout) {
    this.destroy();
    this.layout = layout;
    this.picture = new Picture(this.payload.style, this.run.pieces, layout.canvas);
    this.motion = new Motion(this.picture);
    this.inspector = new Inspector(this.picture, this.run, (sentence) => this.writeCaption(sentence));
    this.magnifier = new Magnifier(this, (place) => this.player.magnify(place));
    this.caption.after(this.picture.element);
  }

  line(number) {
    return this.code.querySelector(`[data-line="${Number(number)}"]`);
  }

  /** A run that is shorter than its partner rests on its last step. */
  show({ step, view, overlay, theme, place }, duration) {
    const last = Math.max(this.run.steps.length - 1, 0);
    this.step = Math.min(step, last);
    this.finished = step > last;
    const steps = [this.step, this.step + 1, this.step - 1];
    const [frame, ...likely] = this.magnifier.over(this.layout.frames[view][overlay], steps, overlay, place);
    // A saved image is of the wide layout, which its title and caption are laid out for.
    this.saved =
      this.layout === this.run
        ? frame
        : (this.run.frames[view] ?? this.run.frames[this.payload.view])[overlay][this.step];
    this.picture.draw(frame, theme, likely);
    this.inspector.show(frame, this.step);
    const flights = this.run.flights[frame.flights].slice(frame.grounded ?? 0);
    const boxed = ([source, target, ...rest]) => [this.run.boxes[source], this.run.boxes[target], ...rest];
    if (duration && !this.finished) this.motion.play(flights.map(boxed), theme, duration);
    else this.motion.stop();

    const now = this.run.steps[this.step];
    this.payload.counts.forEach((_, index) => {
      this.tallies[index].textContent = now ? grouped(now.counts[index]) : "–";
    });
    const findings = this.run.findings.filter((finding) => finding.step === this.step);
    this.alarm.hidden = !findings.length;
    this.alarm.replaceChildren(
      ...findings.map(({ headline, what }) => html("b", { title: what }, `⚠ ${headline}`)),
    );
    this.lightLine(now?.line);
  }

  writeCaption(instead) {
    const now = this.run.steps[this.step];
    const last = this.step === this.run.steps.length - 1;
    const more =
      last && this.run.omittedSteps ? ` ${grouped(this.run.omittedSteps)} more steps are not shown.` : "";
    const chip = instead ? "Made of" : this.finished ? "Finished" : `Step ${this.step}`;
    const text = instead || (now ? now.caption + more : "This block has no steps.");
    this.caption.classList.toggle("making", Boolean(instead));
    this.caption.replaceChildren(html("b", {}, chip), html("span", { title: text }, text));
  }

  lightLine(number) {
    this.code.querySelector(".lit")?.classList.remove("lit");
    const line = this.line(number);
    if (!line) return;
    line.classList.add("lit");
    const { scrollTop, clientHeight } = this.code;
    const margin = Math.min(2 * line.offsetHeight, clientHeight / 3);
    if (
      line.offsetTop < scrollTop + margin ||
      line.offsetTop + line.offsetHeight > scrollTop + clientHeight - margin
    ) {
      const centred = line.offsetTop + (line.offsetHeight - clientHeight) / 2;
      this.code.scrollTop = (
        [...this.code.children].find((each) => each.offsetTop >= centred) ?? line
      ).offsetTop;
    }
  }

  /** The current step with its title, settings and origin, as a data URL. */
  image(format, theme) {
    const { pieces, sheet, headings } = this.run;
    const figure = figureOf(this.payload.style, theme, pieces, sheet, [this.saved, headings[this.step]]);
    const { width, height } = figure.layout;
    return Plotly.toImage(figure, { format, width, height, scale: format === "png" ? 2.5 : 1 });
  }

  destroy() {
    this.motion?.stop();
    this.picture?.destroy();
    this.picture?.element.remove();
  }
}
