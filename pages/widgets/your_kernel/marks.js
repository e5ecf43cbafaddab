// An unseen component: it leaves a check's marks where the editor finds them, whichever of the two loads first.

/** @param {{data: Marked}} component */
export default function ({ data }) {
  Object.assign(document, { rlMarked: data });
  document.dispatchEvent(new Event("rl-marked"));
}
