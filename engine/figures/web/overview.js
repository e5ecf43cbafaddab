// The picture of the whole reduction, with a button over each block.

function mountOverview(parent, payload, { theme = "auto", onChoose = null } = {}) {
  const layout = layoutOf(payload);
  const picture = new Picture(payload.style, layout.pieces, layout.canvas);
  const { width, height } = layout.canvas.light;
  for (const { box, launch, block } of onChoose ? layout.blocks : []) {
    const [x, y, w, h] = box.map((value, index) => (100 * value) / (index % 2 ? height : width));
    const label = `Step into block ${block} of pass ${launch}`;
    const choice = button(label, label, () => onChoose({ launch, block }), "", "rl-block");
    // The pickers beside the picture serve the keyboard, without a stop at every block.
    picture.element.append(
      filled(choice, { tabindex: -1, style: `left:${x}%;top:${y}%;width:${w}%;height:${h}%` }, []),
    );
  }
  const element = html(
    "div",
    { class: "rl-overview", style: theme === "auto" ? null : `color-scheme:${theme}` },
    picture.element,
  );
  parent.append(element);
  const readTheme = watchTheme(element, () => picture.draw(layout.frame, readTheme()));
  // It stands below a player, whose picture should not have to wait for it.
  afterPaint(() => element.isConnected && picture.draw(layout.frame, readTheme()));
  const destroy = () => {
    picture.destroy();
    element.remove();
  };
  return { payload, element, destroy };
}
