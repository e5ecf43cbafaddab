"""Whole programs: a front end runs the host code, and its runtime calls go to a modelled device.

This is the only layer that runs a user's host code, and only the command imports it.
"""
