"""A task, and the marking of kernels against it: a teacher's assignment, or an exercise of the Workshop."""
