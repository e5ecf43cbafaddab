"""Small benchmarks that measure a card's constants, from which `profile` estimates a kernel's time."""
