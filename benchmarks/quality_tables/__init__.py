"""The tables of docs/quality.md. Each function yields rows of cells, the headings first."""
