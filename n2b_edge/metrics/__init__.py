"""Measures of quality, and the rivals that a model is measured beside."""
