// A stop with a question: predict, watch the run, see the answer.

class Question {
  beats = ["predict", "watch", "answer"];
  onward = ["Run it and watch", "Reveal the answer"];
  request = {};

  constructor(tour, stop) {
    Object.assign(this, { tour, stop });
  }

  get notes() {
    return this.tour.memory.of(this.stop.name);
  }

  get scene() {
    return this.tour.scene;
  }

  get rehearsed() {
    return this.notes.predicted !== undefined;
  }

  choose(index) {
    if (!this.scene || this.tour.beat !== 0 || index >= this.scene.choices.length) return;
    this.tour.note({ guess: this.scene.choices[index] });
    this.buttons.forEach((button, each) => button.setAttribute("aria-pressed", each === index));
  }

  /** The prediction is the guess that stood when the run was first seen. One that is changed afterwards is none. */
  see() {
    const { guess = null, predicted } = this.notes;
    if (this.scene && predicted === undefined) this.tour.note({ predicted: guess });
    return this.scene ? this.notes.predicted : guess;
  }

  predict() {
    const { stop, scene } = this;
    const { guess, predicted } = this.notes;
    this.buttons = (scene?.choices ?? []).map((choice, index) =>
      press([letterBox(LETTERS[index]), choice], () => this.choose(index), { class: "ws-choice", "aria-pressed": String(choice === guess) }),
    );
    const brief = scene?.choices.every((choice) => choice.length < 15);
    const choices = html("div", { class: `ws-choices ${brief ? "brief" : ""}`, role: "group", "aria-label": "Your prediction" }, ...this.buttons);
    const late = predicted !== undefined && html("p", { class: "ws-aside" }, "You have already seen this run, so a new choice does not count as a prediction.");
    return [
      pane("ws-words", fromPanel("ws-idea", stop.ideaHtml), fromPanel("ws-question", stop.questionHtml), scene ? choices : this.tour.pending(), late),
      pane("", scene && fromPanel("ws-source", scene.sourceHtml)),
    ];
  }

  watch() {
    const predicted = this.see();
    const chip = predicted && html("span", { class: "ws-chip" }, `Your prediction: ${predicted}`);
    return this.tour.playerScreen(this.scene, fromPanel("", this.stop.watchHtml), chip);
  }

  answer() {
    const { stop, scene } = this;
    if (!scene) return [pane("", this.tour.pending())];
    const [answer, predicted] = [scene.choices[scene.answer], this.see()];
    const { guess, done } = this.notes;
    const right = predicted === answer;
    if (!done) this.tour.note({ done: right ? "right" : predicted ? "missed" : "seen" });
    const changed = guess && guess !== predicted;
    const verdicts = [
      predicted && (right && !changed ? "✓ You predicted it." : `You predicted: ${predicted}`),
      changed && `After seeing the run, you chose: ${guess}`,
    ].map((text) => text && html("small", { class: right && !changed ? "" : "missed" }, text));
    // Export opens on what this says is pictured.
    const { view, overlay } = scene.player;
    const evidence = fromPanel("ws-evidence rl-pictured", scene.evidenceHtml);
    Object.assign(evidence.dataset, { name: "tour", step: scene.telling, view, overlay, whole: Boolean(scene.overview) });
    if (scene.overview) this.tour.afterDrawing(() => ReductionLab.mountOverview(evidence, scene.overview));
    if (scene.pictured) {
      const still = evidence.appendChild(html("div", { class: "ws-still", inert: "" }));
      this.tour.afterDrawing(() => ReductionLab.mount(still, { ...scene.player, start: scene.telling }));
    }
    return [
      pane(
        "ws-words ws-narrow",
        fromPanel("ws-asked", stop.questionHtml),
        html("div", { class: "ws-answer", role: "status" }, letterBox(LETTERS[scene.answer]), html("div", {}, html("b", {}, answer), ...verdicts)),
        fromPanel("ws-because", scene.becauseHtml),
        fromPanel("ws-takeaway", stop.takeawayHtml),
      ),
      pane("", evidence, this.tour.saved && html("p", { class: "rl-note" }, this.tour.saved)),
    ];
  }
}
