// Brings a view's players, overviews and charts to life, with what they need loaded.

/** @type {Promise<unknown> | undefined} */
let plotlyLoading;

/** Only charts need Plotly itself, which is twenty times the size of a run. */
function loadPlotly() {
  return (plotlyLoading ??= load(site.plotly).then(
    (code) =>
      new Promise((onload) => {
        const src = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
        document.head.append(Object.assign(document.createElement("script"), { src, onload }));
      }),
    (error) => {
      plotlyLoading = undefined;
      throw error;
    },
  ));
}

const chartsInSight = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      chartsInSight.unobserve(target);
      target.parentElement?.classList.toggle("too-wide", target.clientWidth > target.parentElement.clientWidth);
      loadPlotly().then(
        () => target.isConnected && ReductionLab.wake(target),
        (error) => target.replaceChildren(error.message),
      );
    }
  },
  { rootMargin: "150px" },
);

/**
 * Loads the runs that its players name by their files. Gives what wakes its pictures, once they are in the page.
 * @param {ParentNode} content
 */
async function preparePictures(content) {
  const wakers = [...content.querySelectorAll(".rl-embed")].map(async (holder) => {
    if (holder.matches("[data-kind=chart]")) return () => chartsInSight.observe(holder);
    const data = JSON.parse(holder.textContent ?? "");
    /** @type {(object | string)[]} */
    const runs = data.payload.runs ?? [];
    data.payload.runs = await Promise.all(runs.map(async (run) => (typeof run === "string" ? JSON.parse(await load(run)) : run)));
    return () => ReductionLab.wake(holder, data);
  });
  const ready = await Promise.all(wakers);
  return () => ready.forEach((wake) => wake());
}

/** @param {ParentNode} content */
function destroyPictures(content) {
  chartsInSight.disconnect();
  content.querySelectorAll(".rl-embed").forEach((holder) => Reflect.get(holder, "mounted")?.destroy());
}
