"""The C99 runtime and its Python binding."""
