"""One module per network or graph file format."""
