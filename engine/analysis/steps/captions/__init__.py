"""The sentences that describe a step."""
