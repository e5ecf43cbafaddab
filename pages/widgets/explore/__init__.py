"""The controls of Explore and Compare."""
