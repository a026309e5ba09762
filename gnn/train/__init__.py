"""The training loop, its negative samples, and sharing it among processes."""
