"""Questions put to the stored graph: names, known links, paths and exports."""
