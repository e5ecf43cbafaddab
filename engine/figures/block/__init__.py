"""One block's memory, step by step: the tree and the close-up."""
