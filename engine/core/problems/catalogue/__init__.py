"""The problems, one a file. Each sets `PROBLEM`."""
