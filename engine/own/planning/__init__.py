"""A check with every value settled, and the plan that is made of it."""
