"""The graph that every stage takes, and its splits. Files and other sources are read in `n2b_edge.readers`."""
