"""Graphs: reading them, holding them and splitting them."""
