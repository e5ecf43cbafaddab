"""Which work is sure to come before which on a GPU, and the accesses that nothing puts in order.

The model does all work as soon as it is queued. So the faults here follow from CUDA's promises alone, and
not from the order in which the work ran.
"""
