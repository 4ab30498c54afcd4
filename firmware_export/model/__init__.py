"""The .n2b format, cutting a model to a budget, and patches between models."""
