"""From a compiled paste to a plan, and on to a report."""
