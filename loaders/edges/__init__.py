"""From a table to evidence: which columns say what, and the providers' own formats."""
