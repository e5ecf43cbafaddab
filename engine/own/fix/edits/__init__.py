"""The edits that each kind of hazard suggests. None is trusted: the search runs them."""
