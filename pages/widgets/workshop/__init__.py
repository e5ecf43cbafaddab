"""The tour on the Workshop page."""
