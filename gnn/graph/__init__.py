"""From graph tables to tensors: links, similarities and metapath counts."""
