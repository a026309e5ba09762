"""Graph tables in, scores out: models, training and evaluation on PyG."""

import warnings

# Importing PyG 2.8 sets this off, and a user can do nothing about it.
warnings.filterwarnings("ignore", r"`torch\.jit\.script` is deprecated", FutureWarning)
