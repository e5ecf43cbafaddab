// Tells the export dialog what only the browser knows: where a player stands, or how a chart looks.

function playerState(name) {
  const player = [...document.querySelectorAll(".rl-player, .rl-pictured")].find((each) => each.dataset.name === name);
  const pressed = (group) => player?.querySelector(`[aria-label="${group}"] [aria-pressed="true"]`)?.textContent.toLowerCase();
  const { step = 0, overlay = null, view = null, whole } = player?.dataset ?? {};
  return { step: Number(step), overlay: pressed("Overlay") ?? overlay, view: pressed("View") ?? view, whole: whole === "true" };
}

async function chartSvg({ plotly, figure, pixels: [width, height] }) {
  await loadPlotly(plotly);
  const { data, layout } = JSON.parse(figure);
  const drawn = data.filter((trace) => trace.visible !== "legendonly"); // nobody can click a picture's legend
  const chart = { data: drawn, layout: { ...layout, width, height }, config: { typesetMath: false } };
  return Plotly.toImage(chart, { format: "svg", width, height, imageDataOnly: true });
}

// Streamlit calls this again on every rerun, the one that the answer causes included.
export default function ({ data: { id, player, chart }, parentElement: parent, setStateValue }) {
  if (parent.asked === id) return;
  parent.asked = id;
  const answer = (value) => parent.asked === id && setStateValue("answer", { id, value });
  if (chart) chartSvg(chart).then(answer, () => answer(""));
  else answer(playerState(player));
}
