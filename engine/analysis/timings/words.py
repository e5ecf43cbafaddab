"""What Speed says, in the app and on the site. It is Markdown."""

from .ladder import FASTEST, HARRIS_CREDIT, HARRIS_URL

TITLE = "One reduction, made faster rung by rung"
NO_GAIN = "**Rungs that do not help at this size.**"
LADDER = (
    "Each rung is a change to the kernel before it, and its **step** is the speed-up that it brings. "
    "A reduction must read every value, so the memory sets its limit: once a rung is near the copy's "
    "bandwidth, little is left to gain. To see why a rung helps, play it beside the one before on the "
    "[Compare]({compare}) page."
)
CREDIT = f"The 2007 figures are from [{HARRIS_CREDIT}]({HARRIS_URL})."
ALL_FIGURES = "All the figures at this size, with the spread and the host's launch cost"
SIZES_TITLE = "Size and block size"
SIZES = (
    "A short array is finished before the GPU is busy, so its time is mostly that of starting each pass. "
    "Click a name to show or hide it."
)
CUB_TITLE = f"{FASTEST} beside NVIDIA's CUB"
BEYOND_TITLE = "Beyond the sum"
BEYOND = (
    "A kernel that fits a slide gives each thread few values, so its tree is much of its work. A **tuned** "
    "one takes many values a thread in registers. GB/s counts what must move: the input, and for a scan or "
    "a softmax the output too."
)
BEYOND_FIGURES = "All the figures beyond the sum"
