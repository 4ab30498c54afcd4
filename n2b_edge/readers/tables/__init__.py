"""From bytes to a `Table`: the kinds of file, the libraries that parse them, and which rows are titles or headers."""
