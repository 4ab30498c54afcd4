"""The board table, byte accounting and reports."""
