"""Testing a model: the protocols, the metrics and the gate."""
