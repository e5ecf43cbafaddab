// An exercise: write the code or choose an edit, have it marked, watch it, see the solution.

class Exercise {
  beats = ["try", "watch", "solution"];
  onward = ["Watch it run", "Show the solution"];
  /** Whether the run on show is the solution's, and not the reader's. */
  peeking = false;
  version = 0;

  constructor(tour, stop) {
    Object.assign(this, { tour, stop });
    // A teacher's task need not give its solution away.
    if (!stop.solution) Object.assign(this, { beats: ["try", "watch", "rules"], onward: ["Watch it run", "Show the rules"] });
    this.holder = html("div", { oninput: () => this.typed() });
  }

  get notes() {
    return this.tour.memory.of(this.stop.name);
  }

  get scene() {
    return this.tour.scene;
  }

  get rehearsed() {
    return this.notes.done === "passed";
  }

  /** Until the reader says otherwise, a room and a phone get the edits to choose from. */
  get writing() {
    const { writing, code } = this.notes;
    return Boolean(this.tour.editor) && (writing ?? (code !== undefined || !this.stop.edits.length || !(this.tour.presenting || onPhone())));
  }

  /** What is marked. With neither `edit` nor `source`, that is the starter. */
  get request() {
    if (this.peeking) return { edit: this.stop.solution };
    return this.writing ? { source: this.notes.marked, fix: this.wantsFix || undefined } : { edit: this.notes.edit || undefined };
  }

  /** The last hint is asked for anew for each text that is marked. */
  get wantsFix() {
    return this.fixFor !== undefined && this.fixFor === this.notes.marked;
  }

  askForFix() {
    this.fixFor = this.notes.marked;
    this.tour.askAgain();
  }

  get text() {
    return this.notes.code ?? this.stop.starter;
  }

  /** In the order in which they are given. */
  get hintsHtml() {
    return this.stop.hintsHtml;
  }

  /** What is watched is what stands in the editor, whether or not it has been marked yet. */
  enter(beat) {
    this.peeking = this.beats[beat] === "solution";
    if (beat !== 1 || !this.writing || this.text === this.notes.marked) return;
    this.tour.note({ marked: this.text === this.stop.starter ? undefined : this.text });
  }

  change(changes) {
    this.tour.note(changes);
    this.tour.draw();
  }

  run(answer) {
    this.tour.note({ ...answer, writing: "marked" in answer });
    this.awaitsMarks = true;
    this.tour.askAgain();
  }

  choose(index) {
    const edit = this.stop.edits[index];
    if (edit && this.tour.beat === 0) this.run({ edit: edit.letter });
  }

  notePass() {
    if (this.scene?.passed && !this.peeking) this.tour.note({ done: "passed" });
  }

  try() {
    const { stop, tour, writing, hintsHtml } = this;
    const { hints = 0, earlier = [], edit } = this.notes;
    const spent = hints >= hintsHtml.length;
    const fixable = stop.lastHint && spent && writing && this.notes.marked !== undefined && this.scene?.passed === false && !this.wantsFix;
    const lastHint = writing && this.scene?.lastHintHtml;
    const mode = (label, value) => press(label, () => this.change({ writing: value }), { "aria-pressed": String(writing === value), "data-id": label });
    const tools = html(
      "div",
      { class: "ws-tools" },
      writing && press("Mark my code", () => this.run({ marked: this.text }), { class: "primary", title: "Ctrl+Enter in the editor", "data-id": "mark" }),
      !writing && stop.starter !== "" && press("Run it as it is", () => this.run({ edit: "" }), { "data-id": "starter" }),
      fixable
        ? press("Last hint: fix my code", () => this.askForFix(), { "data-id": "hint" })
        : hintsHtml.length > 0 && press(spent ? "No more hints" : hints ? "Another hint" : "Give me a hint", () => spent || this.change({ hints: hints + 1 }), { "data-id": "hint", "aria-disabled": String(spent) }),
      writing && press("Start again", () => this.startAgain(), { title: "Your code is kept, and can be brought back", "data-id": "again" }),
      writing && earlier.length > 0 && press("Bring back my code", () => this.bringBack(), { title: "Each press brings back an earlier attempt", "data-id": "back" }),
      tour.editor && stop.edits.length > 0 && html("div", { class: "ws-switch", role: "group", "aria-label": "How to answer" }, mode("Write", true), mode("Choose", false)),
    );
    const listed = stop.edits.find((each) => each.letter === edit) ?? stop;
    if (writing) tour.afterDrawing(() => this.showEditor());
    this.notePass();
    return [
      pane("ws-code", fromPanel("ws-task", stop.taskHtml), writing ? this.holder : fromPanel("ws-source", listed.sourceHtml)),
      pane("ws-bench", tools, ...hintsHtml.slice(0, hints).map((text) => fromPanel("ws-hint", text)), lastHint && fromPanel("ws-hint", lastHint), !writing && this.edits(), ...this.marks()),
    ];
  }

  edits() {
    const buttons = this.stop.edits.map(({ letter, code }, index) =>
      press([letterBox(letter), html("code", {}, code)], () => this.choose(index), {
        class: "ws-choice", "data-id": letter, "aria-pressed": String(this.notes.edit === letter),
      }),
    );
    return html("div", { class: "ws-choices ws-edits", role: "group", "aria-label": "Edits to run" }, ...buttons);
  }

  marks() {
    const { scene, tour } = this;
    if (this.notes[this.writing ? "marked" : "edit"] === undefined) {
      const { edits, demands } = this.stop;
      const how = this.writing
        ? `Edit the kernel, and press “Mark my code” or Ctrl+Enter. To leave the editor by keyboard, press Esc and then Tab.${edits.length ? ` Outside the editor, the keys A to ${edits.at(-1).letter} run the ready-made edits.` : ""}`
        : `${edits.length ? "Choose what should replace the highlighted lines." : "This task is answered by typing, which is off here."} ${tour.noEditor ?? ""}`;
      return [html("p", { class: "ws-aside" }, how), html("p", { class: "ws-aside" }, demands)];
    }
    if (this.awaitsMarks) tour.afterDrawing(() => this.revealMarks());
    if (!scene) return [tour.pending(this.writing && this.wantsFix ? "Looking for a fix…" : "Marking…")];
    const alike = (input) => scene.trials.filter((each) => each.input === input).length > 1;
    const rows = scene.trials.map(({ input, launch, fault }) =>
      html("li", { class: fault ? "failed" : "passed", title: launch }, html("b", {}, `${fault ? "✗" : "✓"} ${input}`), html("span", {}, fault && alike(input) ? `${launch}: ${fault}` : (fault ?? launch))),
    );
    return [
      html("p", { class: `ws-summary ${scene.passed ? "passed" : "failed"}`, role: "status" }, scene.summary),
      scene.why && html("p", { class: "ws-aside" }, scene.why),
      scene.symptom && html("p", { class: "ws-symptom" }, scene.symptom),
      scene.remarkHtml && fromPanel("ws-remark", scene.remarkHtml),
      html("ul", { class: "ws-marks" }, ...rows),
      this.writing && fromPanel("ws-found", scene.findingsHtml),
    ];
  }

  /** On a phone they lie below the edit that was chosen. */
  revealMarks() {
    if (onPhone()) this.tour.stage.querySelector(".ws-summary, .ws-waiting, .ws-problem").scrollIntoView({ block: "center" });
    this.awaitsMarks = !this.scene && !this.tour.failure;
  }

  showEditor() {
    const { text } = this;
    const marks = this.request.source === undefined ? [] : ((this.scene ?? this.tour.failure)?.editorMarks ?? []);
    if (this.holder.querySelector("textarea")?.value !== text) this.version += 1;
    this.tour.editor({
      parentElement: this.holder,
      data: { text, marks, version: this.version, placeholder: this.stop.starter ? "Start again brings the starter back." : "Write a kernel, in Numba or CUDA C++." },
      setStateValue: () => {},
      setTriggerValue: (_, { text: marked }) => this.run({ marked }),
    });
    this.noteChange();
  }

  typed() {
    this.tour.note({ code: this.holder.querySelector("textarea").value });
    this.noteChange();
  }

  noteChange() {
    this.holder.classList.toggle("ws-changed", this.text !== this.request.source);
  }

  replaceCode(code, earlier) {
    const kept = [...new Set(earlier)].filter((text) => text.trim() && ![code, this.stop.starter].includes(text));
    this.change({ code, earlier: kept.slice(0, MOST_EARLIER) });
  }

  startAgain() {
    this.replaceCode(this.stop.starter, [this.text, ...(this.notes.earlier ?? [])]);
  }

  /** What stood in the editor goes to the back, so that pressing on comes round to it again. */
  bringBack() {
    const [latest, ...older] = this.notes.earlier;
    this.replaceCode(latest, [...older, this.text]);
  }

  watch() {
    const { scene, request } = this;
    this.notePass();
    const what = this.peeking ? "The solution" : request.edit ? `Edit ${request.edit}` : request.source === undefined ? "The starter" : "Your code";
    const which = scene?.passed ? "on the first input" : "on the first input that it fails";
    return this.tour.playerScreen(scene, html("div", {}, html("b", {}, what), ` ${which}. ${scene?.shown}`), scene && fromPanel("", scene.resultHtml));
  }

  rules() {
    return [pane("", html("div", { class: "ws-solved" }, html("p", { class: "ws-takeaway" }, this.stop.demands)))];
  }

  solution() {
    const { stop, tour } = this;
    const watch = () => {
      Object.assign(tour, { beat: 1, fromEnd: false });
      tour.draw();
    };
    const words = html("div", { class: "ws-solved" }, fromPanel("ws-takeaway", stop.whyHtml), press("Watch the solution run", watch));
    return [pane("", words, fromPanel("", stop.solutionHtml))];
  }
}
