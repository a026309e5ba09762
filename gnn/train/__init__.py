"""The training loop, and sharing it among processes."""
