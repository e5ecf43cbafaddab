"""What a benchmark measured, as plain data: results, the ladder's gains, and tables of them."""
