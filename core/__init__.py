"""What every other part shares: the schema, metapaths, graph tables, names and settings."""
