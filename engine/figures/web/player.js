// The player: one run, or two in step. It needs a payload from payload.py and a global Plotly.

const TRAVEL_MS = 1300;
const REST_MS = 750;
const onPhone = matchMedia("(max-width: 600px)");
const layoutOf = (run) => (onPhone.matches && run.phone) || run;

class Player {
  /** `onMissing` is given the reader's choice when no payload has its pictures. The page answers with `add`. */
  constructor(parent, payload, options = {}) {
    const { theme = "auto", urlKey = null, name = "", speed = 1, overlay = null, details = false, onMissing } = options;
    Object.assign(this, { payload, urlKey, name, speed, details, onMissing });
    Object.assign(this, { parts: [payload], usedAt: 0, playing: false, presenting: false });
    const link = new URLSearchParams(urlKey ? location.search : "");
    const linked = (setting) => CHOICES[setting].find(([value]) => value === link.get(setting))?.[0];
    // What the reader has chosen holds wherever the layout offers it.
    this.chosen = { view: linked("view"), overlay: linked("overlay") ?? overlay };
    this.place = null;
    this.last = Math.max(1, ...payload.runs.map((run) => run.steps.length)) - 1;
    this.views = payload.runs.map((run) => new RunView(payload, run, this));
    this.meanings = new Meanings(payload.counts);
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
    );
    this.element.classList.toggle("compact", payload.compact);
    parent.append(this.element);
    this.readTheme = watchTheme(this.element, () => this.draw());
    players.add(this);
    const step = link.get(urlKey);
    this.step = clamp(/^\d+$/.test(step) ? Number(step) : payload.start, 0, this.last);
    this.layOut();
  }

  layOut() {
    this.part = null;
    this.element.classList.toggle("phone", onPhone.matches);
    this.draw();
  }

  /** Takes more pictures of the same runs. Those with a phone's layout replace those without. */
  add(payload) {
    this.parts = [payload, ...this.parts.filter((part) => !part.runs[0].phone === !payload.runs[0].phone)];
    this.asked = null;
    this.layOut();
  }

  /** The view and overlay to draw: those chosen, or the last ones while the page fetches their pictures. */
  available() {
    const having = ({ view, overlay }) => this.parts.find((part) => layoutOf(part.runs[0]).frames[view]?.[overlay]);
    const wanted = { view: this.view, overlay: this.overlay };
    const missing = !having(wanted);
    this.element.setAttribute("aria-busy", missing);
    if (missing && this.asked !== JSON.stringify(wanted)) this.onMissing?.({ view: this.chosen.view ?? null, overlay: this.chosen.overlay });
    this.asked = missing ? JSON.stringify(wanted) : null;
    const [[view, overlays]] = Object.entries(layoutOf(this.parts[0].runs[0]).frames);
    this.drawn = [wanted, this.drawn, { view, overlay: Object.keys(overlays)[0] }].find((each) => each && having(each));
    if (having(this.drawn) !== this.part) {
      this.part = having(this.drawn);
      this.views.forEach((each, index) => each.layOut(this.part.runs[index]));
    }
    return this.drawn;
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
    const shown = { step: this.step, ...this.available() };
    Object.assign(this.element.dataset, shown);
    const counted = this.payload.counts.map(
      ({ key, point }) => this.details || point || Boolean(COUNTS_OF_OVERLAY[shown.overlay]?.includes(key)),
    );
    this.element.classList.toggle("details", this.details);
    this.element.classList.toggle("counting", counted.includes(true));
    const beside = this.views.length === 1 && !this.details;
    this.meanings.show(counted, beside ? this.views[0].side : this.element);
    const state = { ...shown, theme: this.theme, place: this.place, details: this.details, counted };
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
    this.reveal();
    if (step >= 0 && step <= this.last) return this.seek(step);
    this.element.dispatchEvent(
      new CustomEvent("rl-edge", { bubbles: true, composed: true, detail: { direction } }),
    );
  }

  offers(setting, value) {
    return layoutOf(this.parts[0].runs[0]).offered[setting].includes(value);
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

  toggleDetails() {
    this.details = !this.details;
    this.draw();
  }

  /** On a phone, the controls can be in sight while the picture is below the screen's edge. */
  reveal() {
    const { top, bottom } = this.views[0].picture.element.getBoundingClientRect();
    if (onPhone.matches && (top < 0 || bottom > innerHeight))
      this.element.scrollIntoView({ block: "start", behavior: calm() ? "auto" : "smooth" });
  }

  toggle() {
    if (this.playing) return this.pause();
    this.playing = true;
    this.reveal();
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
    const figures = savedFigures(this.views, theme);
    const scale = format === "png" ? 2.5 : 1;
    const { width, height } = figures[0].layout;
    const images = await Promise.all(figures.map((figure) => Plotly.toImage(figure, { format, width, height, scale })));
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
