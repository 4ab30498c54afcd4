"""Measuring a model on links and labels that it has not seen."""
