"""The static site: Explore, Compare, the clinic, Speed and the tour, from runs made as it is built."""
