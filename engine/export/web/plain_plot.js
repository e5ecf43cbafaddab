// The calls that the player makes of Plotly, for figures of paths and text only.
// A notebook keeps a copy of every output's scripts, and Plotly itself is 5 MB.

globalThis.Plotly = (() => {
  const ANCHORS = { "middle right": "start", "middle center": "middle", "middle left": "end" };
  const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

  function element(tag, attributes, ...children) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  function drawn([labels], { width, height, xaxis, yaxis, shapes, paper_bgcolor: fill }) {
    const [x, y] = [xaxis.range[0], yaxis.range[1]];
    const paths = (layer) => shapes.filter((shape) => shape.layer === layer).map(({ path, fillcolor, opacity, line }) =>
      element("path", {
        d: path, fill: fillcolor, opacity, stroke: line.color, "stroke-width": line.width,
        "stroke-dasharray": line.dash === "solid" ? "none" : line.dash,
      }),
    );
    const { size, color, family, weight } = labels.textfont;
    const texts = labels.text.map((text, i) =>
      element("text", {
        x: labels.x[i], y: labels.y[i] + 0.35 * size[i], "text-anchor": ANCHORS[labels.textposition[i]],
        fill: color[i], "font-size": size[i], "font-family": family[i], "font-weight": weight[i],
      }, text.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? String.fromCharCode(entity.slice(2, -1)))),
    );
    const frame = { width, height, viewBox: `${x} ${y} ${width} ${height}`, style: "white-space:pre" };
    return element("svg", frame, element("rect", { x, y, width, height, fill }), ...paths("below"), ...texts, ...paths("above"));
  }

  async function toImage({ data, layout }, { format, width, height, scale }) {
    const url = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(drawn(data, layout)))}`;
    if (format === "svg") return url;
    const image = Object.assign(new Image(), { src: url });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas.toDataURL("image/png");
  }

  const draw = async (plot, data, layout) => plot.replaceChildren(drawn(data, layout));
  return { newPlot: draw, react: draw, purge: (plot) => plot.replaceChildren(), toImage };
})();
