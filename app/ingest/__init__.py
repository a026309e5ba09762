"""Putting datasets and users' files into the graph, and taking sources out again."""
