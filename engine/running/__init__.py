"""From a plan to a trace: chooses the back end, and joins a GPU's values with the model's checks."""
