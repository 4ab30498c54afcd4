"""Cross-building an export, running it as its target and comparing it with the host."""
