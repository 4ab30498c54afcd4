"""The device side: a model in, something deployable out. Imports no trainer library."""
