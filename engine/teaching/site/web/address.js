// From an address to the view that is nearest to it, and back.

/**
 * By ratio for sizes such as "1000" and "4x32"; any other two values are equal, or endlessly far apart.
 * @param {string | undefined} offered
 * @param {string} wanted
 */
function distance(offered, wanted) {
  if (offered === wanted) return -1;
  const [one, other] = [offered ?? "none", wanted].map((text) => text.split("x").reduce((all, part) => all * Number(part), 1));
  const ratio = Math.abs(Math.log((one + 1) / (other + 1)));
  return Number.isNaN(ratio) ? Infinity : ratio;
}

/**
 * Settles one setting after another, those that come `first` before the page's own order.
 * `address` names the view by the settings that had a choice, and `lacking` are the wishes that were not met.
 * @param {URLSearchParams} wanted
 * @param {string[]} first
 */
function nearestView(wanted, first = []) {
  let views = site.views;
  const lacking = [];
  for (const name of new Set([...first, ...site.settings])) {
    const values = [...new Set(views.map(([settings]) => settings[name]))];
    const wish = wanted.get(name);
    const value = wish === null ? values[0] : values.reduce((a, b) => (distance(b, wish) < distance(a, wish) ? b : a));
    // A lesson's question is recorded without the settings of its run, but a live site can ask it at any.
    const matters = values.some(Boolean) || (site.live && name !== "symptom" && views[0][0][site.settings[0]]);
    if (wish !== null && wish !== value && matters) lacking.push(`${name} = ${wish.slice(0, 40)}`);
    views = views.filter(([settings]) => settings[name] === value);
  }
  return { view: views[0], lacking };
}

/**
 * The view for an address: a recorded one if there is one, or else on a live site one that is still to be computed.
 * @param {URLSearchParams} wanted
 * @param {string[]} [first]
 * @returns {{view: View, lacking: string[]}}
 */
function viewFor(wanted, first) {
  const nearest = nearestView(wanted, first);
  if (!site.live || !nearest.lacking.length) return nearest;
  const settings = Object.fromEntries([...wanted].filter(([name]) => site.settings.includes(name)));
  return { view: [settings, ""], lacking: [] };
}

/**
 * A view's settings, but for those that the ones before them leave no choice in.
 * @param {View} view
 */
function addressOf([own, file]) {
  const address = new URLSearchParams();
  if (!file) return new URLSearchParams(site.settings.flatMap((name) => (own[name] ? [[name, own[name]]] : [])));
  let views = site.views;
  for (const name of site.settings) {
    const alike = views.filter(([settings]) => settings[name] === own[name]);
    if (own[name] && alike.length < views.length) address.set(name, own[name]);
    views = alike;
  }
  return address;
}
