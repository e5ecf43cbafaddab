// Mounts the tour as a Streamlit component. The tour asks for a scene by setting `request`, and the rerun
// calls this again with the `reply`.

export default function ({ data, parentElement: parent, setStateValue }) {
  parent.send = setStateValue;
  const { reply } = data;
  if (reply && reply.id === parent.awaited?.id) {
    parent.awaited.resolve({ ...JSON.parse(reply.scene), editorMarks: reply.editorMarks });
    parent.awaited = null;
  }
  if (parent.tour?.element.isConnected) return parent.tour.followAddress();

  const away = () => new Error("The server is not answering. This will run by itself as soon as the server is back.");
  const ask = (request) =>
    new Promise((resolve, reject) => {
      if ("serverAway" in document.documentElement.dataset) return reject(away());
      parent.awaited = { id: `${Date.now()}-${Math.random()}`, resolve, reject };
      parent.send("request", { ...request, id: parent.awaited.id });
    });
  parent.tour?.destroy();
  loadPlotly(data.plotly).catch(() => {}); // `load` tries again, and reports it
  const tour = (parent.tour = mountTour(parent, {
    outline: JSON.parse(data.outline),
    editor: data.noEditor ? null : editorComponent,
    noEditor: data.noEditor,
    // A server that has just started serves Plotly only once it has run the page.
    load: async (request) => {
      const scene = await ask(request);
      await loadPlotly(data.plotly);
      return scene;
    },
  }));
  const { signal } = tour.listening;
  document.addEventListener("rl-server-away", () => parent.awaited?.reject(away()), { signal });
  document.addEventListener("rl-server-back", () => tour.element.isConnected && tour.recover(), { signal });
}
