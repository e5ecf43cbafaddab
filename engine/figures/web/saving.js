// A step as it is saved: with its title, caption and whole legend, and with the cell that the reader clicked.

const SENTENCE_TYPE = 13;
const SENTENCE_PITCH = 19;

/** @param {string} sentence @param {number} width In pixels. @returns {string[]} */
function sentenceLines(sentence, width) {
  const letters = Math.floor(width / (0.56 * SENTENCE_TYPE));
  return sentence.match(new RegExp(`\\S.{0,${letters - 1}}(?=\\s|$)|\\S{1,${letters}}`, "g")) ?? [];
}

/** The veil over what is no part of the clicked cell, and the outlines of its inputs. @param {any} inspector @param {Record<string, string>} palette */
function choiceShapes(inspector, palette) {
  const shape = { type: "path", layer: "above", fillrule: "nonzero", opacity: 1 };
  const [veil, inputs] = [inspector.dimmed, inspector.lit].map((path) => path.getAttribute("d"));
  const line = { color: palette.good, width: 1.6, dash: "solid" };
  const none = { ...line, width: 0 };
  return [
    { ...shape, name: "veil", path: veil, fillcolor: palette.background, opacity: 0.78, line: none },
    { ...shape, name: "tint", path: inputs, fillcolor: palette.good, opacity: 0.25, line: none },
    { ...shape, name: "inputs", path: inputs, fillcolor: "rgba(0,0,0,0)", line },
  ].filter(({ path }) => path);
}

/** A Plotly figure for each RunView, all of the same size. @param {any[]} views @param {string} theme */
function savedFigures(views, theme) {
  const figures = views.map(({ payload: { style }, run, picture, inspector, frame, legend, step, sentence }) => {
    const { width, height } = picture.canvas.light;
    const top = height + (legend?.canvas.light.height ?? 0);
    const lines = sentenceLines(sentence, width);
    const words = lines.map((line, row) => {
      const y = top + (row + 0.8) * SENTENCE_PITCH;
      return [4, y, plotted(line), SENTENCE_TYPE, "good", "start", "plain"];
    });
    const below = { paths: [], labels: [], ...legend?.frame, marks: { paths: [], words } };
    const figure = figureOf(style, theme, run.pieces, run.sheet, [frame, run.header, run.captions[step], below]);
    figure.layout.shapes.push(...choiceShapes(inspector, style.palettes[theme]));
    return { figure, added: top - height + lines.length * SENTENCE_PITCH };
  });
  const added = Math.max(...figures.map((each) => each.added));
  return figures.map(({ figure }) => {
    figure.layout.height += added;
    figure.layout.yaxis.range[0] += added;
    return figure;
  });
}
