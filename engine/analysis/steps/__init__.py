"""From a trace's events to the steps of the block that is shown."""
