"""Plotly charts: speed, many runs, a race over time, and rounding."""
