// Mounts the player, or the overview, as a Streamlit component. Streamlit calls this again on every rerun.

export default function ({ data, parentElement: parent, setTriggerValue, setStateValue }) {
  // A laptop is spared the phone's layout, so a narrow screen asks for it.
  parent.narrow ??= matchMedia("(max-width: 600px)");
  parent.narrow.onchange = () => parent.narrow.matches && !data.phone && setStateValue("phone", true);
  parent.narrow.onchange();
  parent.wanted = data.id;
  parent.ask = setStateValue;
  // plotly.js is megabytes: on a slow network, keep the picture's room until it has come.
  if (!parent.mounted && !parent.waiting) {
    const className = `rl-waiting ${data.kind}`;
    parent.waiting = Object.assign(document.createElement("div"), {
      className,
      textContent: "Loading the picture…",
    });
    parent.append(parent.waiting);
  }
  loadPlotly(data.plotly).then(
    () => {
      const old = parent.mounted;
      if (parent.wanted !== data.id || (parent.shown === data.id && old.element.isConnected)) return;
      parent.shown = data.id;
      const payload = JSON.parse(data.payload);
      if (payload.id && old?.payload.id === payload.id && old.element.isConnected) return old.add(payload);
      old?.destroy();
      parent.waiting.remove();
      if (data.kind === "overview") {
        const choose = (block) => {
          setTriggerValue("chosen", block);
          document.querySelector(".rl-player")?.scrollIntoView({ block: "center" });
        };
        const onChoose = data.options.choosable ? choose : null;
        parent.mounted = ReductionLab.mountOverview(parent, payload, { onChoose });
        return;
      }
      // What the reader chose for the last run holds for this one, unless the page itself asks for another.
      const overlay = old?.payload.overlay === payload.overlay ? old.chosen.overlay : null;
      const kept = { speed: old?.speed, details: old?.details, overlay };
      const onMissing = (choice) => parent.ask("wanted", choice);
      parent.mounted = ReductionLab.mount(parent, payload, { ...data.options, ...kept, onMissing });
      if (old?.presenting) parent.mounted.present(true);
    },
    (error) => (parent.waiting.textContent = error.message),
  );
}
