"""Statistics and figures for checking predictions: pandas in, pandas and matplotlib out."""
