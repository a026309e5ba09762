"""Files and published datasets, read into graph tables."""
