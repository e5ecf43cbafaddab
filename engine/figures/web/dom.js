// Small helpers for building elements. Strings always become text nodes, never markup.

const SVG = "http://www.w3.org/2000/svg";

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS(SVG, tag), attributes, children);

/** Only for the markup that panels.py has built and escaped. */
function fromPanel(classes, markup) {
  const node = html("div", { class: classes });
  node.innerHTML = markup;
  return node;
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const grouped = (number) => number.toLocaleString("en-US");
const afterPaint = (action) => requestAnimationFrame(() => setTimeout(action));
const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Follows the colour scheme that `root` inherits. CSS has no event for that, but a transition has. */
function watchTheme(root, onChange) {
  const probe = html("i", { class: "rl-theme-probe", ontransitionend: onChange });
  root.append(probe);
  return () => (parseInt(getComputedStyle(probe).color.slice(4)) > 127 ? "dark" : "light");
}

function download(url, name) {
  html("a", { href: url, download: name }).click();
}
