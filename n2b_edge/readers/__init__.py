"""Files and Python objects as a Graph, its labels, or names to ask a model about. Start at `read`."""
