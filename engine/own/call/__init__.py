"""The call: one frozen record of how a kernel is launched, and the plan that is made of it."""
