"""Training runs: making, keeping and publishing them, and reading their predictions."""
