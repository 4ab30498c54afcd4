"""Graphs by their names, to compare with what a test wrote."""


def links(graph):
    graph = getattr(graph, "graph", graph)
    return {frozenset(graph.names[node] for node in edge) for edge in graph.edges()}


def linked(*pairs):
    return {frozenset(map(str, pair.split("-") if isinstance(pair, str) else pair)) for pair in pairs}


def measures(graph, which="weights"):
    graph = getattr(graph, "graph", graph)
    edges, weights, times = graph.edge_table()
    values = weights if which == "weights" else times
    return {"-".join(sorted(graph.names[n] for n in edge)): value for edge, value in zip(edges, values, strict=True)}


def sides(graph):
    graph = getattr(graph, "graph", graph)
    if graph.sides is None:
        return None
    return [sorted(name for name, at in zip(graph.names, graph.sides, strict=True) if at == side) for side in (0, 1)]
