// An unseen component. It tells the style how tall the verdict and the first finding are, so that the picture below
// them can shrink to end within the window.

export default function () {
  const above = document.querySelector(".st-key-own-outcome");
  const page = document.querySelector(".st-key-own-page");
  if (!(above instanceof HTMLElement && page instanceof HTMLElement)) return undefined;
  const observer = new ResizeObserver(() => page.style.setProperty("--above-picture", `${above.offsetHeight}px`));
  observer.observe(above);
  return () => observer.disconnect();
}
