"""Helpers that tests in every folder share."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from firmware_export.model.data import (
    CLASS_PLANES,
    ClassHead,
    Head,
    LinkHead,
    Links,
    ModelData,
    Quality,
    input_count,
    nested_widths,
)
from n2b_edge.graph.graph import Graph

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


def missing(what):
    """Skip for want of a tool or data, except in CI, where nothing may be missing."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need_tools(*tools):
    for tool in tools:
        if not shutil.which(tool):
            missing(tool)


def shared(relative):
    if not (SHARED / relative).exists():
        missing(f"../shared/{relative}")
    return SHARED / relative


def cli(*words, cwd=None, stdin=None, ok=True):
    """Run the command as a user would. With ok=False it must fail, and without a traceback."""
    command = [sys.executable, "-m", "n2b_edge", *map(str, words)]
    done = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == ok, done.stderr
    return done


def random_model(nodes=101, bits=128, seed=0, classes=0, left=None, names=None):
    """A model made without training: clustered codes, random biases and links. `left` makes it bipartite."""
    rng = np.random.default_rng(seed)
    centres = rng.integers(0, 2, (nodes // 50 + 1, bits), dtype=np.uint8)
    codes = np.packbits(centres[np.arange(nodes) // 50] ^ (rng.random((nodes, bits)) < 0.08), axis=1)
    names = names or [f"n{node}" for node in range(nodes)]
    edges = rng.integers(0, nodes, (3 * nodes, 2))
    edges[:nodes] = np.column_stack([np.arange(nodes), (np.arange(nodes) + 3) % nodes])
    sides = None if left is None else (np.arange(nodes) >= left).astype(np.uint8)
    graph = Graph.from_edges(names, edges if sides is None else edges[sides[edges[:, 0]] != sides[edges[:, 1]]])

    def head(width):
        weight = min(127, max(1, 12800 // width))
        planes = rng.integers(0, 256, (classes, CLASS_PLANES, width // 8), dtype=np.uint8)
        steps = rng.integers(1, 20, classes, dtype=np.int32)
        return Head(
            width,
            weight,
            9,
            -weight * width * 6 // 10 - 2300,
            10,
            Quality(99 - 256 / width, 90 - 256 / width, 50 - 256 / width),
            (None, -2500, -2000, -1500, -1000, -500),
            ClassHead(planes, steps, (-steps * width * 15 // 2).astype(np.int32)) if classes else None,
        )

    return ModelData(
        codes,
        rng.integers(0, 256, nodes, dtype=np.uint8),
        tuple(head(width) for width in nested_widths(bits)),
        names,
        Links(graph.indptr, graph.indices),
        sides,
        [f"class {index}" for index in range(classes)],
        np.repeat(np.arange(20, 180, 20, dtype=np.uint8)[:, None], 2, axis=1),
        {"method": "refined", "edges": graph.edge_count},
    )


def linked_model(nodes=301, bits=64, seed=0, directed=False, traits=0, left=None, removed=0.0, degree=6, **lengths):
    """As `random_model`, with a random link head, and links that form groups and hubs."""
    data, rng = random_model(nodes, bits, seed, left=left), np.random.default_rng([seed, 1])
    sources = rng.integers(0, nodes, degree * nodes // 2)
    near, hubs = (sources + rng.integers(1, 4 * degree, len(sources))) % nodes, nodes * rng.random(len(sources)) ** 4
    edges = rng.permuted(
        np.column_stack([sources, np.where(rng.random(len(sources)) < 0.6, near, hubs.astype(int))]), axis=1
    )
    if left is not None:
        edges = np.column_stack([edges[:, 0] % left, left + edges[:, 1] % (nodes - left)])
    gone = rng.random(nodes) < removed
    graph = Graph.from_edges(data.names, edges[~gone[edges].any(axis=1)], directed=directed)

    def random_bytes(*shape):
        return rng.integers(0, 256, shape, dtype=np.uint8)

    def with_link_head(head):
        rows = rng.choice([1, 8, 12, 17, 33])
        weights = rng.integers(-150, 150, (rows, input_count(directed, traits)), dtype=np.int16)
        link = LinkHead(
            weights, rng.integers(-(2**16), 2**16, rows, dtype=np.int32), int(rows // 2), 24, 12 * (left is None)
        )
        quality = Quality(99.5 - 128 / head.bits, 92 - 128 / head.bits, 60 - 128 / head.bits)
        return replace(
            head, link=replace(link, quality=quality, thresholds=(None, -900, -600, -300, 0, 300), **lengths)
        )

    newcomers = random_bytes(8, 2 + traits)
    if not directed:
        newcomers[:, 1] = newcomers[:, 0]
    return replace(
        data,
        heads=tuple(map(with_link_head, data.heads)),
        links=Links(graph.indptr, graph.indices, graph.arcs),
        newcomers=newcomers,
        source_biases=random_bytes(nodes) if directed else None,
        traits=random_bytes(nodes, traits) if traits else None,
        removed=gone if gone.any() else None,
    )
