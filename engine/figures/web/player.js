// The player: one run, or two in step. It needs a payload from payload.py and a global Plotly.

const TRAVEL_MS = 1300;
const REST_MS = 750;
const onPhone = matchMedia("(max-width: 600px)");

class Player {
  constructor(parent, payload, { theme = "auto", urlKey = null, name = "", speed = 1, overlay = null } = {}) {
    Object.assign(this, { payload, urlKey, name, speed, usedAt: 0, playing: false, presenting: false });
    const link = new URLSearchParams(urlKey ? location.search : "");
    const linked = (setting) => CHOICES[setting].find(([value]) => value === link.get(setting))?.[0];
    // What the reader has chosen holds wherever the layout offers it.
    this.chosen = { view: linked("view"), overlay: linked("overlay") ?? overlay };
    this.place = null;
    this.last = Math.max(1, ...payload.runs.map((run) => run.steps.length)) - 1;
    this.views = payload.runs.map((run) => new RunView(payload, run, this));
    this.meanings = meaningsOf(payload.counts);
    this.toolbar = new Toolbar(this);
    const use = () => (this.usedAt = performance.now());
    this.element = html(
      "div",
      {
        class: `rl-player ${this.views.length > 1 ? "paired" : "alone"} ${payload.source ? "" : "sourceless"}`,
        style: theme === "auto" ? null : `color-scheme:${theme}`,
        "data-name": name,
        tabindex: 0,
        role: "group",
        "aria-label": "Player. Left and right arrows step, Space plays, Shift and arrows visit the cells.",
        onpointerdown: use,
        onfocusin: use,
      },
      this.toolbar.element,
      html("div", { class: "rl-runs" }, ...this.views.map((view) => view.element)),
      this.meanings,
    );
    parent.append(this.element);
    this.readTheme = watchTheme(this.element, () => this.draw());
    players.add(this);
    const step = link.get(urlKey);
    this.step = clamp(/^\d+$/.test(step) ? Number(step) : payload.start, 0, this.last);
    this.layOut();
  }

  layOut() {
    this.views.forEach((view) => view.layOut((onPhone.matches && view.run.phone) || view.run));
    this.element.classList.toggle("phone", onPhone.matches);
    this.draw();
  }

  get view() {
    return [this.chosen.view, this.payload.view, "close-up"].find((view) => this.offers("view", view));
  }

  get overlay() {
    return this.offers("overlay", this.chosen.overlay) ? this.chosen.overlay : this.payload.overlay;
  }

  get theme() {
    return this.readTheme();
  }

  draw(animate = false) {
    const shown = { step: this.step, view: this.view, overlay: this.overlay };
    Object.assign(this.element.dataset, shown);
    const state = { ...shown, theme: this.theme, place: this.place };
    this.views.forEach((view) => view.show(state, animate ? TRAVEL_MS / this.speed : 0));
    this.toolbar.refresh();
  }

  go(step, animate = false) {
    this.step = clamp(step, 0, this.last);
    this.writeUrl();
    this.draw(animate);
  }

  /** Browsers limit how often the address may change, so a drag along the timeline is written once. */
  writeUrl() {
    if (!this.urlKey) return;
    clearTimeout(this.urlTimer);
    this.urlTimer = setTimeout(() => {
      if (!this.element.isConnected) return;
      const url = new URL(location.href);
      url.searchParams.set(this.urlKey, this.step);
      for (const [setting, value] of Object.entries(this.chosen))
        if (value) url.searchParams.set(setting, value);
      history.replaceState(history.state, "", url);
    }, 60);
  }

  seek(step) {
    this.pause();
    this.go(step, step === this.step + 1);
  }

  stepBy(direction) {
    const step = this.step + direction;
    if (step >= 0 && step <= this.last) return this.seek(step);
    this.element.dispatchEvent(
      new CustomEvent("rl-edge", { bubbles: true, composed: true, detail: { direction } }),
    );
  }

  offers(setting, value) {
    const { frames } = this.views[0].layout;
    return value in (setting === "view" ? frames : frames[this.view]);
  }

  set(setting, value) {
    this.chosen[setting] = value;
    this.go(this.step);
  }

  /** Two runs' magnifiers move together. With no place, they follow the step. */
  magnify(place) {
    this.place = place;
    this.draw();
  }

  explain() {
    this.meanings.hidden = !this.meanings.hidden;
    if (!this.meanings.hidden) this.meanings.scrollIntoView({ block: "nearest" });
  }

  toggle() {
    if (this.playing) return this.pause();
    this.playing = true;
    this.advance(this.step === this.last || this.step === 0 ? 0 : this.step + 1);
  }

  advance(step) {
    if (!this.element.isConnected) return this.destroy();
    this.playing = step < this.last;
    this.go(step, true);
    if (this.playing)
      this.timer = setTimeout(() => this.advance(step + 1), (TRAVEL_MS + REST_MS) / this.speed);
  }

  pause() {
    clearTimeout(this.timer);
    this.playing = false;
    this.toolbar.refresh();
  }

  async save(format) {
    const theme = this.theme;
    const images = await Promise.all(this.views.map((view) => view.image(format, theme)));
    const titles = this.payload.runs.map((run) => run.title).join(" and ");
    const name =
      titles
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, "-")
        .replace(/^-|-$/g, "")
        .slice(0, 80) || "reduction";
    const url = images.length > 1 ? await sideBySide(images, format) : images[0];
    download(url, `${name}-step-${this.step}.${format}`);
  }

  /** The popover layer lifts the player above the page even where full screen is refused. */
  present(on = !this.presenting) {
    if (on === this.presenting) return;
    this.presenting = on;
    this.element.classList.toggle("presenting", on);
    this.element.popover = on ? "manual" : null;
    if (on) {
      this.element.showPopover?.();
      this.element.focus();
      if (!document.fullscreenElement) {
        document.documentElement.requestFullscreen?.().then(
          () => (this.ownsScreen = true),
          () => {},
        );
      }
    } else if (this.ownsScreen) {
      this.ownsScreen = false;
      if (document.fullscreenElement) document.exitFullscreen();
    }
    if (this.element.isConnected) this.draw();
  }

  destroy() {
    clearTimeout(this.timer);
    clearTimeout(this.urlTimer);
    players.delete(this);
    this.views.forEach((view) => view.destroy());
    this.element.remove();
  }
}

function meaningsOf(counts) {
  const entries = counts.map(({ name, meaning }) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, meaning)),
  );
  const note = "In bold is this step's count, in the block shown. Beside it is the total for all the steps.";
  return html("div", { class: "rl-meanings", hidden: "" }, html("p", {}, note), html("dl", {}, ...entries));
}

onPhone.addEventListener("change", () => players.forEach((player) => player.layOut()));

/** Join images of one size, given and returned as data URLs. */
async function sideBySide(urls, format) {
  const images = urls.map((src) => html("img", { src }));
  await Promise.all(images.map((image) => image.decode()));
  const { naturalWidth: width, naturalHeight: height } = images[0];
  const size = { width: width * images.length, height };
  if (format === "png") {
    const canvas = html("canvas", size);
    images.forEach((image, index) => canvas.getContext("2d").drawImage(image, index * width, 0));
    return canvas.toDataURL("image/png");
  }
  const parts = urls.map((url, index) => {
    const text = decodeURIComponent(url.slice(url.indexOf(",") + 1));
    return filled(
      new DOMParser().parseFromString(text, "image/svg+xml").documentElement,
      { x: index * width },
      [],
    );
  });
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg("svg", size, ...parts)))}`;
}

const mount = (parent, payload, options) => new Player(parent, payload, options);
