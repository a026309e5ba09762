"""From a trained model to calibrated scores, ranks and what explanations need."""
