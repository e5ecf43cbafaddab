"""The player, the overview and charts on a page, and their export."""
