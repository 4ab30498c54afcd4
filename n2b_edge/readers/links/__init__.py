"""From a table or a graph file to a `Listing`: which columns are the nodes, and what is said about each link."""
