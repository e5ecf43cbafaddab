// Loads plotly.js once a page, however many components ask for it.

function loadPlotly(url) {
  globalThis.reductionLabPlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: url, onload: resolve });
    script.onerror = () => {
      delete globalThis.reductionLabPlotly;
      reject(new Error("Plotly could not be loaded. Is the server still running?"));
    };
    document.head.append(script);
  });
  return globalThis.reductionLabPlotly;
}
