"""CUDA C++: finding the device code in a text, and compiling it."""
