"""Ways to turn a graph into binary codes, one idea to a file."""
