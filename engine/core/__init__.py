"""What every package uses: errors, number types, data, problems, PTX, plans, traces and worker processes."""
