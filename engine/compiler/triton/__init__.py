"""Python with `@triton.jit`. Only `to_ptx` imports Triton, which is an optional extra."""
