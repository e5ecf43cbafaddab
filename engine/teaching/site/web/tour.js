// Starts the tour, whose scenes are this page's views.

mountTour(byId("tour"), {
  outline: site.outline,
  saved: "Nothing runs on this site: each kernel was run when it was built.",
  noEditor: "Each edit was run when this site was built. To write your own answer and have it marked, get the app.",
  /** @param {{stop: string, edit?: string}} wanted */
  async load({ stop, edit }) {
    const view = site.views.find(([settings]) => settings.stop === stop && settings.edit === (edit ?? ""));
    return view ? JSON.parse(await load(view[1])) : { error: "This site was built without this stop." };
  },
});
