"""What the pages are made of. A folder that is named after a page serves that page; the rest is shared."""
