// Brings each .rl-embed to life when it is first displayed, so that a page can hold many and still open fast.

ReductionLab.wake = (() => {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");

  function chart(holder, figures) {
    const plot = holder.appendChild(document.createElement("div"));
    const draw = () => {
      const scheme = getComputedStyle(holder).colorScheme;
      const dark = scheme === "dark" || (scheme !== "light" && prefersDark.matches);
      const { data, layout } = (dark && figures.dark) || figures.light;
      Plotly.react(plot, data, layout, { displayModeBar: false, responsive: true, typesetMath: false });
    };
    prefersDark.addEventListener("change", draw);
    draw();
    const destroy = () => {
      prefersDark.removeEventListener("change", draw);
      Plotly.purge(plot);
    };
    return { element: plot, draw, destroy };
  }

  const kinds = {
    player: (holder, { payload, name, urlKey }) => {
      const onMissing = (detail) => holder.dispatchEvent(new CustomEvent("rl-missing", { bubbles: true, detail }));
      return ReductionLab.mount(holder, payload, { name, urlKey, onMissing });
    },
    overview: (holder, { payload, choosable }) => {
      const onChoose = (detail) => holder.dispatchEvent(new CustomEvent("rl-block", { bubbles: true, detail }));
      return ReductionLab.mountOverview(holder, payload, { onChoose: choosable && onChoose });
    },
    chart,
  };

  /** What the holder shows: for a player, the object with `go`, `step` and `present`. */
  function wake(holder, data) {
    observer.unobserve(holder);
    return (holder.mounted ??= kinds[holder.dataset.kind](holder, data ?? JSON.parse(holder.firstChild.textContent)));
  }

  const observer = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) if (contentRect.width) requestAnimationFrame(() => wake(target));
  });
  document.querySelectorAll(".rl-embed").forEach((holder) => observer.observe(holder));
  return wake;
})();
