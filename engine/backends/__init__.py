"""From a plan to a trace, on the GPU or on the CPU model. `execute` chooses between them."""
