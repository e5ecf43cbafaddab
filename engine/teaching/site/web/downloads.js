// A site that was built without its address learns it here, for the pip line and the starter notebook.

/**
 * @param {HTMLElement} address The wheel's, in the pip line.
 * @param {HTMLAnchorElement} link To the starter notebook.
 */
async function completeAddress(address, link) {
  const name = address.textContent ?? "";
  if (!location.protocol.startsWith("http") || name.includes("/")) return;
  const folder = new URL(".", location.href);
  // A shell or IPython would act on these characters.
  const path = folder.pathname.replace(/[^\w/%.~-]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  address.textContent = folder.origin + path + name;
  const response = await fetch(link.href);
  if (!response.ok) return;
  const notebook = (await response.text()).replace(name, address.textContent);
  link.href = URL.createObjectURL(new Blob([notebook], { type: "application/x-ipynb+json" }));
}

// If the notebook cannot be fetched, its link stays as it is.
completeAddress(byId("wheel"), /** @type {HTMLAnchorElement} */ (byId("starter"))).catch(() => {});
