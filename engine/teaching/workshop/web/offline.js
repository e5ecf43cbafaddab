// Starts the tour in the offline file, whose scenes are gzipped JSON.

const { outline, scenes } = JSON.parse(document.getElementById("tour").textContent);

mountTour(document.querySelector("main"), {
  outline,
  saved: "Nothing runs in this file: each kernel was run when it was made.",
  noEditor: "This file has no compiler, so each edit was run when the file was made.",
  load({ stop, edit }) {
    const bytes = Uint8Array.from(atob(scenes[`${stop}/${edit ?? ""}`]), (letter) => letter.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  },
});
