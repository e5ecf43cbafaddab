// The first screen: what the tour is, and every stop.

function farewell({ outline, memory, coreOnly, saved }) {
  const count = (...outcomes) => outline.filter((stop) => outcomes.includes(memory.of(stop.name).done)).length;
  const score = count("right", "missed") ? `Predictions right: ${count("right")} of ${count("right", "missed")}. ` : "";
  const passes = count("passed") ? `Exercises passed: ${count("passed")}. ` : "";
  const onward = coreOnly ? "The other stops below go deeper." : saved ? "" : "The Bug clinic has more faults to find, and Speed has the whole ladder.";
  return html("p", { class: "ws-farewell", role: "status" }, html("b", {}, "That was the last stop. "), score, passes, onward);
}

function contentsScreen(tour) {
  const { outline, memory } = tour;
  const core = outline.filter((stop) => stop.core);
  const entry = (stop) => {
    const { done } = memory.of(stop.name);
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      tour.open(stop);
    };
    return html(
      "a",
      { href: `?stop=${stop.name}`, onclick, class: `ws-entry ${stop.kind} ${stop.core ? "core" : ""}` },
      html("span", { class: `ws-dot ${done ? "done" : ""}` }, done ? "✓" : outline.indexOf(stop) + 1),
      html("span", {}, stop.title, html("small", {}, [stop.kind === "exercise" && "Exercise", `${stop.minutes} min`].filter(Boolean).join(" · "), stop.core && html("em", {}, "short tour"))),
    );
  };
  const parts = tour.parts.map(([part, stops]) =>
    html("section", {}, html("h3", {}, part, html("small", {}, `${minutesOf(stops)} min`)), ...stops.map(entry)),
  );
  const start = (coreOnly) => () => {
    tour.coreOnly = coreOnly;
    tour.open(tour.route[0]);
  };
  const welcome = html(
    "div",
    { class: "ws-welcome" },
    html(
      "div",
      {},
      html("h2", {}, "How does a GPU add up a million numbers?"),
      html("p", {}, "At each stop you predict what a real kernel will do, watch it run, and see whether you were right. You need to read a little Python, and no CUDA."),
    ),
    html(
      "div",
      { class: "ws-starts" },
      press(["Start the short tour", html("small", {}, `${core.length} stops · ${minutesOf(core)} minutes`)], start(true), { class: "primary" }),
      press(["Start the whole tour", html("small", {}, `${outline.length} stops · ${Math.round(minutesOf(outline) / 6) / 10} hours`)], start(false)),
    ),
  );
  const key = (name) => html("kbd", {}, name);
  const forget = () => {
    if (!confirm("Forget your predictions and marks at every stop? Code that you typed stays.")) return;
    outline.forEach((stop) => memory.forgetAnswers(stop.name));
    tour.open(null);
  };
  const answered = outline.map((stop) => memory.of(stop.name)).some(({ code, earlier, ...answers }) => Object.keys(answers).length);
  const keys = html(
    "p",
    { class: "ws-keys" },
    html("span", {}, key("→"), key("PageDown"), " next"),
    html("span", {}, key("←"), key("PageUp"), " back"),
    html("span", {}, key("A"), "to ", key("D"), " choose"),
    html("span", {}, key("F"), " full screen (a presentation remote works too)"),
    answered && press("Forget my answers", forget),
  );
  return [pane("ws-contents", tour.notice, welcome, html("div", { class: "ws-parts" }, ...parts), keys)];
}
