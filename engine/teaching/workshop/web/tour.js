// The tour: which stop and which of its three beats is on show, the address, and presenting.
//
// `load({stop, edit, source})` promises a scene of scenes.py, or one with only an `error`. `editor` is the code
// editor's component, where own kernels may run; otherwise `noEditor` says why not. `saved` is a note for where
// every run was made earlier.

/** What the player keeps in the address. It holds for one screen only. */
const PLAYER_KEYS = ["step", "view", "overlay"];

class Tour {
  stop = null;
  beat = 0;
  presenting = false;
  screens = new Map();
  scenes = new Map();
  mounted = [];

  constructor(parent, { outline, load, editor = null, noEditor = null, saved = null }) {
    Object.assign(this, { outline, load, editor, noEditor, saved, memory: new Memory(), listening: new AbortController() });
    this.parts = [...new Set(outline.map((stop) => stop.part))].map((part) => [part, outline.filter((stop) => stop.part === part)]);
    this.bar = new Bar(this);
    this.stage = html("div", { class: "ws-stage", tabindex: -1 });
    this.element = html("div", { class: "ws-tour" }, this.bar.top, this.bar.head, this.stage);
    parent.append(this.element);

    const { signal } = this.listening;
    listenForKeys(this, signal);
    document.addEventListener("fullscreenchange", () => document.fullscreenElement || this.present(false), { signal });
    addEventListener("popstate", () => this.followAddress(), { signal });
    // Two tabs at one exercise show the same code, so neither can overwrite what was typed in the other.
    addEventListener("storage", ({ key }) => this.beat === 0 && key === Memory.PREFIX + this.stop?.name && this.draw(), { signal });
    this.element.addEventListener("rl-edge", ({ detail }) => this.turn(detail.direction));
    this.resizing = new ResizeObserver(() => this.fit());
    this.resizing.observe(this.stage);
    this.path = location.pathname;
    this.followAddress();
  }

  get linked() {
    const link = new URLSearchParams(location.search);
    return ["stop", "route", "show"].map((key) => link.get(key));
  }

  followAddress() {
    if (location.pathname !== this.path || String(this.linked) === this.written) return;
    const [name, route, show] = this.linked;
    const stop = this.outline.find((each, index) => [each.name, String(index + 1)].includes(name));
    this.coreOnly = route === "core";
    const beat = stop ? this.screenOf(stop).beats.indexOf(show) : 0;
    const notice = name && !stop && problem(`This link asks for a stop “${name.slice(0, 40)}”, and there is none. Choose one below.`);
    this.arrive(stop ?? null, Math.max(beat, 0), notice);
  }

  writeUrl(how = "replaceState") {
    const { stop, beat, screen, coreOnly } = this;
    const settings = { stop: stop?.name, show: beat && screen.beats[beat], route: coreOnly && "core" };
    const url = new URL(location.href);
    const moved = ["stop", "show"].some((key) => url.searchParams.get(key) !== (settings[key] || null));
    if (moved && this.written !== undefined) for (const key of PLAYER_KEYS) settings[key] = null;
    for (const [key, value] of Object.entries(settings)) value ? url.searchParams.set(key, value) : url.searchParams.delete(key);
    if (url.href !== location.href) history[how](history.state, "", url);
    this.written = String(this.linked);
  }

  get route() {
    return this.outline.filter((stop) => stop.core || !this.coreOnly);
  }

  setRoute(coreOnly) {
    this.coreOnly = coreOnly;
    this.writeUrl();
    this.bar.refresh();
  }

  /** The route's next or previous stop, even from a stop that is not on it. */
  neighbour(direction) {
    const here = this.outline.indexOf(this.stop);
    const beyond = this.route.filter((stop) => (this.outline.indexOf(stop) - here) * direction > 0);
    return beyond.at(direction > 0 ? 0 : -1) ?? null;
  }

  screenOf(stop) {
    if (!this.screens.has(stop)) this.screens.set(stop, new (stop.kind === "exercise" ? Exercise : Question)(this, stop));
    return this.screens.get(stop);
  }

  /** Each stop is an entry of the browser's history. */
  open(stop, beat = 0, notice = null) {
    this.arrive(stop, beat, notice, stop === this.stop ? "replaceState" : "pushState");
  }

  arrive(stop, beat, notice, how) {
    Object.assign(this, { stop, beat, notice, screen: stop && this.screenOf(stop) });
    this.writeUrl(how);
    this.show(beat);
  }

  /** What the screen needs to have run, as JSON. */
  get wanted() {
    return this.stop && JSON.stringify({ stop: this.stop.name, ...this.screen.request });
  }

  get scene() {
    return this.scenes.get(this.wanted);
  }

  /** Asks even for a scene that it has, since that is how the page learns what is on show. */
  async fetch() {
    const wanted = (this.asked = this.wanted);
    this.failure = null;
    if (!wanted) return;
    const asking = (this.asking = this.load(JSON.parse(wanted)));
    const scene = await asking.catch((error) => ({ error: error.message }));
    if (asking !== this.asking || wanted !== this.asked || this.scenes.has(wanted)) return;
    if (scene.error) this.failure = scene;
    else this.scenes.set(wanted, scene);
    this.draw();
  }

  askAgain() {
    this.fetch();
    this.draw();
  }

  /** For a server that is back. A run that is on show keeps its step. */
  recover() {
    if (this.scene) this.fetch();
    else this.askAgain();
  }

  /** Stands where a scene is not yet. */
  pending(doing = "Running the kernel…") {
    if (!this.failure) return waiting(doing);
    return html("div", {}, problem(this.failure.error), this.screen.request.source === undefined && press("Try again", () => this.askAgain()));
  }

  show(beat, fromEnd = false) {
    Object.assign(this, { beat, fromEnd });
    this.screen?.enter?.(beat);
    this.draw();
    // Where the tour is longer than the window, a new screen is read from its top.
    if (this.element.getBoundingClientRect().top < 0) this.element.scrollIntoView();
  }

  /** To the next or previous beat. */
  turn(direction) {
    const beat = this.beat + direction;
    if (this.stop && beat >= 0 && beat <= 2) return this.show(beat, direction < 0);
    const stop = this.neighbour(direction);
    if (stop) this.open(stop, direction < 0 ? 2 : 0);
    else if (this.stop) this.open(null, 0, direction > 0 && farewell(this));
  }

  /** Like `turn`, but through the player's steps. A click does not skip a run that is still on its way. */
  advance(direction) {
    if (this.player) this.player.stepBy(direction);
    else if (direction < 0 || this.beat !== 1 || this.failure) this.turn(direction);
  }

  note(changes) {
    this.memory.note(this.stop.name, changes);
  }

  /** For what must be in the document before it is mounted. What `mount` returns is destroyed with the screen. */
  afterDrawing(mount) {
    this.mounting.push(mount);
  }

  playerScreen(scene, ...remarks) {
    if (!scene) return [pane("", this.pending())];
    const room = html("div", { class: "ws-player" });
    this.afterDrawing(() => {
      const start = this.fromEnd ? Infinity : 0;
      this.player = ReductionLab.mount(room, { ...scene.player, start }, { name: "tour", urlKey: "step" });
      if (this.fromEnd) this.player.writeUrl();
      return this.player;
    });
    const origin = html("span", { class: "rl-origin" }, scene.origins.join(" · "));
    return [html("div", { class: "ws-watch" }, html("div", { class: "ws-remarks" }, ...remarks, origin), room)];
  }

  draw() {
    if (this.wanted !== this.asked) this.fetch();
    const focused = this.stage.contains(document.activeElement) && document.activeElement;
    const scrolled = focused?.scrollTop;
    this.mounted.forEach((each) => each?.destroy());
    Object.assign(this, { player: null, mounting: [] });
    const beat = this.screen?.beats[this.beat];
    this.stage.replaceChildren(...(this.stop ? this.screen[beat]() : contentsScreen(this)));
    Object.assign(this.element.dataset, { stop: this.stop?.name ?? "", beat: beat ?? "contents" });
    this.writeUrl();
    this.mounted = this.mounting.map((mount) => mount());
    this.bar.refresh();
    this.fit();
    if (!focused) return;
    // The keyboard's place survives: the editor is the same element, and a button has the same id.
    const again = focused.isConnected ? focused : this.stage.querySelector(`[data-id="${focused.dataset.id}"]`);
    (again ?? this.stage).focus({ preventScroll: true });
    if (again === focused) focused.scrollTop = scrolled;
  }

  fit() {
    if (this.player && this.player.element.classList.contains("presenting") !== this.presenting) {
      this.player.element.classList.toggle("presenting", this.presenting);
      this.player.draw(); // which scrolls to the highlighted line, in its new place
    }
    const room = Math.min(this.element.clientWidth / 1232, this.element.clientHeight / 654);
    if (this.presenting) fitPanes(this.stage, 0.8 * room, 1.6 * room);
    else if (onPhone()) fitPanes(this.stage, 1, 1);
    else fitPanes(this.stage, 0.9, clamp(1.2 * room, 1, 1.6));
  }

  /** The popover layer lifts the tour above the page even where full screen is refused. */
  present(on = !this.presenting) {
    if (on === this.presenting) return;
    this.presenting = on;
    const rehearsed = this.beat === 0 && this.screen?.rehearsed;
    this.memory.present(on, rehearsed ? undefined : this.stop?.name);
    this.element.classList.toggle("on-stage", on);
    this.element.popover = on ? "manual" : null;
    if (on) {
      this.element.showPopover?.();
      this.stage.focus();
      document.documentElement.requestFullscreen?.().catch(() => {});
    } else if (document.fullscreenElement) document.exitFullscreen();
    if (this.beat === 0 || this.wanted !== this.asked) this.draw();
    this.bar.refresh();
    this.fit();
  }

  destroy() {
    this.listening.abort();
    this.resizing.disconnect();
    this.mounted.forEach((each) => each?.destroy());
    this.element.remove();
  }
}
