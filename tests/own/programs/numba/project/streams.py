"""Each part runs with its wait if the script's argument is `good`. Comments mark the lines at fault."""

import sys

import numpy as np
from numba import cuda

GOOD = sys.argv[1] == "good"
VALUES = np.arange(32.0)
a, b = cuda.stream(), cuda.stream()


@cuda.jit
def total(values, out):
    cuda.atomic.add(out, 0, values[cuda.threadIdx.x])


on_device, out = cuda.to_device(VALUES), cuda.managed_array(1)
out[0] = 0
total[1, 32, a](on_device, out)
(a if GOOD else b).synchronize()
print(out[0])  # managed
cuda.synchronize()

pinned, done = cuda.pinned_array(32), cuda.event()
on_device.copy_to_host(pinned, stream=a)
done.record(a)
while not done.query() and GOOD:
    pass
print(pinned.sum())  # polled
cuda.synchronize()

on_device[:16].copy_to_host(pinned[:16], stream=a)
on_device[16:].copy_to_host(pinned[16:], stream=b)
a.synchronize()
print(pinned[:16].sum())
print(pinned[15 if GOOD else 16] > 0)  # halves
cuda.synchronize()

copy = cuda.to_device(pinned, stream=a)
done.record(a)
if GOOD:
    done.wait(b)
total[1, 32, b](copy, out)  # event
cuda.synchronize()

large, result = np.ones(1 << 14), np.zeros(1 << 14)
with cuda.pinned(VALUES, large, result):
    cuda.to_device(large, stream=a).copy_to_host(result, stream=a)
    cuda.to_device(VALUES, stream=a)
    if GOOD:
        a.synchronize()
    print(result[5000])  # registered
    VALUES[3] = -1  # changes the source

small = np.zeros((2, 16)).reshape(-1)
with cuda.pinned(small):
    on_device.copy_to_host(small, stream=a)
    if GOOD:
        a.synchronize()
    print(small[2])  # small result
