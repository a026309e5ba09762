"""The files that studies read: expression matrices, groups and clinical tables."""
