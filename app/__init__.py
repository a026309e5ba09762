"""mirlink: a knowledge platform for miRNA-disease research."""
