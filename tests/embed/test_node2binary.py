import numpy as np
import pytest

from firmware_export.errors import N2BError
from n2b_edge.embed.bit_flips import Rule, _negative_votes, flip_families
from n2b_edge.embed.embedding import EmbedOptions
from n2b_edge.embed.leiden_tree import leiden_tree
from n2b_edge.embed.node2binary import embed
from n2b_edge.embed.settings import Node2BinarySettings
from n2b_edge.embed.tree_pairs import tree_pairs
from tests.embed.paper_graphs import planted

TREE = leiden_tree(planted(3, 14), 3, 0)
NODES = np.arange(len(TREE.parents))
BELOW = (NODES[:, None] > NODES) & (NODES[:, None] < TREE.ends)  # [a, b]: a is a descendant of b


def random_bits(density=0.93):
    return (np.random.default_rng(0).random((len(NODES), 64)) < density).astype(float)


def packed(bits):
    return np.packbits(bits > 0, axis=1, bitorder="little").view(np.uint32)


def negative_votes(bits, pairs):
    """The paper's table 6, for a matrix that counts the negative pairs [a, b]."""
    violations = (1 - bits) @ bits.T
    passing, close = pairs * (violations == 0), pairs * (violations == 1)
    lower = bits * (passing @ bits) - (1 - bits) * (close @ bits)
    return lower, (1 - bits) * (passing.T @ (1 - bits)) - bits * (close.T @ (1 - bits))


def flip_rates(bits, pairs, rule, steps=1500):
    codes, new = packed(bits), packed(bits)
    flips = np.zeros(bits.shape)
    for step in range(steps):
        losses = flip_families(0, len(pairs.family_starts) - 1, codes, pairs, rule, 0, step, new)
        flips += np.unpackbits((codes ^ new).view(np.uint8), axis=1, bitorder="little")
    return flips / steps, losses


@pytest.mark.parametrize("siblings", [0, 1])
def test_bits_flip_as_often_as_the_papers_tables_say(siblings):
    bits = random_bits(0.8)
    family = (TREE.parents[:, None] == TREE.parents) & (NODES[:, None] != NODES)
    if siblings:
        place, size = np.tril(family).sum(axis=1), family.sum(axis=1) + 1
        gap = np.abs(place[:, None] - place)
        family &= (gap == 1) | (gap == size - 1)
    ancestor = (BELOW @ bits) * (1 - 2 * bits) + (BELOW.T @ (1 - bits)) * (2 * bits - 1)
    sibling = (family @ (2 * bits - 1)) * (1 - 2 * bits)
    argument = 0.3 * ancestor + 0.4 * sum(negative_votes(bits, BELOW.T)) + 0.2 * sibling + 0.1

    rates, losses = flip_rates(bits, tree_pairs(TREE, 0, siblings, 10**9), Rule(0.3, 0.4, 0.2, 0.1))
    assert rates == pytest.approx(np.maximum(np.tanh(argument) / 2, 0), abs=0.06)
    assert losses[0] == (BELOW * ((1 - bits) @ bits.T)).sum()
    assert losses[2] == pytest.approx((family * ((1 - bits) @ bits.T)).sum(), rel=0.05 if siblings else 1e-6)


@pytest.mark.parametrize("on_top", [False, True])
def test_negative_pairs_vote_when_they_pass_or_nearly_pass_for_ancestor_pairs(on_top):
    bits = random_bits(0.97)
    expected = negative_votes(bits, ~BELOW & (NODES[:, None] != NODES))[on_top]
    assert expected.min() < 0 < expected.max()
    for node in NODES:
        votes = np.zeros(64, np.float32)
        _negative_votes(packed(bits), TREE.ends, node, on_top, NODES.astype(np.int32), votes)
        assert np.array_equal(votes, expected[node])


def test_as_many_negative_pairs_are_drawn_as_were_asked_for():
    tree = leiden_tree(planted(40, 30), 3, 0)
    pairs, count = tree_pairs(tree, 2, 0, 10**9), len(tree.parents)
    for end in (pairs.as_descendant, pairs.as_ancestor):
        # Those that keep the root on top, one for each node, are ancestor pairs.
        assert end.kept.sum() + end.replacing * count == pytest.approx(2 * tree.levels.sum() - count, rel=0.02)


def test_the_cap_keeps_parents_and_thins_the_other_pairs():
    direct, cap = len(NODES) - 1, len(NODES) + 9
    pairs = tree_pairs(TREE, 8, 0, cap)
    sizes = np.bincount(TREE.parents[1:])
    assert direct + pairs.indirect_share * (BELOW.sum() - direct) == pytest.approx(cap)
    assert pairs.sibling_share * (sizes * (sizes - 1) / 2).sum() == pytest.approx(cap)


def test_every_loss_falls_from_its_peak():
    losses = embed(planted(), EmbedOptions(settings={"iterations": 60}), lambda _: None).losses
    assert set(losses) == {"ancestor", "negative", "sibling"}
    for curve in losses.values():
        assert len(curve) == 60
        assert curve[-1] < 0.8 * max(curve)


@pytest.mark.parametrize("setting", [{"depth": 0}, {"depth": 2.5}, {"rate": float("nan")}, {"alpha": "25"}])
def test_a_setting_out_of_range_is_refused_by_name(setting):
    with pytest.raises(N2BError, match=f"{next(iter(setting))} must be a"):
        Node2BinarySettings(**setting)
