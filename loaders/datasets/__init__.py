"""The pinned public datasets, which load by name."""
