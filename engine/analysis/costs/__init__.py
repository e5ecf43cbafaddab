"""What a run costs: bank conflicts, sectors, work and depth."""
