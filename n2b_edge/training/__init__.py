"""From a graph to a finished model."""
