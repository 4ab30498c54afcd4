"""What people call the columns of an edge list."""

import re
from collections.abc import Sequence
from itertools import combinations, permutations


def _listed(text: str) -> list[str]:
    return text.split()


# The two ends of a link between nodes of one kind. The first list is hardly ever a pair of nodes.
SURE_ENDS = _listed("source/target from/to src/dst src/dest src/tgt src/trg source/destination source/dest")
OTHER_ENDS = _listed(
    """origin/destination origin/dest head/tail sender/receiver sender/recipient parent/child ego/alter
    follower/followee follower/followed follower/following citing/cited caller/callee subject/object left/right
    user/friend person/friend node/neighbor node/neighbour employee/manager bait/prey quelle/ziel von/nach
    source/cible origen/destino start/end"""
)
PEOPLE = set(
    _listed(
        """user uid customer client member person people reader viewer listener buyer visitor student author actor
        patient reviewer player account employee"""
    )
)
THINGS = set(
    _listed(
        """item iid movie film product book isbn asin sku song track artist album article paper page video game anime
        business venue place event course tag topic group club repo project recipe app ad job skill drug disease gene
        protein company"""
    )
)
MEASURES = set(
    _listed(
        """weight weights value score rating count strength distance cost length probability logit rank amount
        time timestamp date datetime year type kind relation relationship directed sign"""
    )
)
CLASSES = set(_listed("class classes label labels category group community cluster type department"))
NODES = set(_listed("id node nodes vertex name source"))
ROW_NUMBERS = set(_listed("id index idx row no nr unnamed edge key"))
ROLES = {word for pair in SURE_ENDS + OTHER_ENDS for word in pair.split("/")}
KNOWN = ROLES | PEOPLE | THINGS | MEASURES | CLASSES | NODES
_ORDINALS = [("1", "2"), ("a", "b"), ("0", "1"), ("x", "y"), ("i", "j"), ("u", "v"), ("one", "two")]


def words(name: str) -> list[str]:
    """`FromNodeId`, `from_node_id` and `from node id:token` all give from, node, id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", " ", re.sub(r"(?<=.):\w+$", "", name))
    found = re.findall(r"[^\W_]+", spaced.lower())
    return [part for word in found for part in ([word[:-2], "id"] if _is_joined_id(word) else [word])]


def _is_joined_id(word: str) -> bool:
    return word.endswith("id") and word[:-2] in KNOWN


def subject(name: str) -> str:
    """What a column holds: `movie` for `movieId` or `Movie title`."""
    parts = [word for word in words(name) if word not in ("id", "name", "title", "idx", "key")] or words(name)
    whole = " ".join(parts)
    return whole[:-1] if whole.endswith("s") and whole[:-1] in KNOWN else whole


def is_known(name: str) -> bool:
    return bool(parts := words(name)) and all(word in KNOWN or word[:-1] in KNOWN for word in parts)


def find_ends(header: Sequence[str], ends: Sequence[str]) -> tuple[int, int] | None:
    """The columns that are named as one of these pairs, such as `source_id` and `target_id`."""
    return _find_contrast(header, [(pair.split("/")[0], pair.split("/")[1]) for pair in ends], 0)


def find_twins(header: Sequence[str]) -> tuple[int, int] | None:
    """Columns such as `node1` and `node2`, or `FamilyA` and `FamilyB`."""
    return _find_contrast(header, _ORDINALS, 1)


def _find_contrast(header: Sequence[str], pairs: Sequence[tuple[str, str]], shared: int) -> tuple[int, int] | None:
    names = [words(name) for name in header[:64]]
    found = [
        (rank, len(names[one]), one, other)
        for rank, (first, second) in enumerate(pairs)
        for one, other in permutations([i for i, name in enumerate(names) if first in name or second in name], 2)
        if first in names[one] and len(names[one]) > shared and not MEASURES.intersection(names[one])
        if _stem(names[other], second) == _stem(names[one], first) and second in names[other]
    ]
    return min(found)[2:] if found else None


def _stem(name: list[str], without: str) -> list[str]:
    return [word for word in name if word not in (without, "id")]


def find_two_kinds(header: Sequence[str]) -> tuple[int, int] | None:
    """The only columns that are named for two kinds of node, people first."""
    subjects = [subject(name) for name in header[:64]]
    named = sorted((name in THINGS, index) for index, name in enumerate(subjects) if name in PEOPLE | THINGS)
    pairs = [(a, b) for (_, a), (thing, b) in combinations(named, 2) if thing and subjects[a] != subjects[b]]
    return pairs[0] if len({(subjects[a], subjects[b]) for a, b in pairs}) == 1 else None


def are_two_id_spaces(first: str, second: str) -> bool:
    """Whether two columns are named as ids of different things, such as `shop_id` and `supplier_id`."""
    pair = [first, second]
    return (
        all("id" in words(name) and not ROLES.difference(PEOPLE).intersection(words(name)) for name in pair)
        and not set(words(first)).intersection(words(second)) - {"id"}
        and min(len(subject(first)), len(subject(second))) > 2
    )
