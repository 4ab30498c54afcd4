"""One side of a bipartite model, alone. Its nodes are called items here, and those of the other side customers."""
