"""Completes a call. What the user and the host code leave open is proposed, run, and kept if it fits.

`proposals` offers values, `trial` runs one proposal, `purpose` tells what that run computed, and `search`
ties them together. A parameter's name only changes the order of the proposals.
"""
