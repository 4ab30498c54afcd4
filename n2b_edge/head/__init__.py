"""The integer heads that turn codes into link and class scores."""
