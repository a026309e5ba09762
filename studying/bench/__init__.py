"""From a ranking to an order for the bench: strand, tissue, direction and mechanism."""
