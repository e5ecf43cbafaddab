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
    if (wish !== null && wish !== value && values.some(Boolean)) lacking.push(`${name} = ${wish.slice(0, 40)}`);
    views = views.filter(([settings]) => settings[name] === value);
  }
  return { view: views[0], lacking };
}

/**
 * A view's settings, but for those that the ones before them leave no choice in.
 * @param {View} view
 */
function addressOf([own]) {
  const address = new URLSearchParams();
  let views = site.views;
  for (const name of site.settings) {
    const alike = views.filter(([settings]) => settings[name] === own[name]);
    if (own[name] && alike.length < views.length) address.set(name, own[name]);
    views = alike;
  }
  return address;
}
