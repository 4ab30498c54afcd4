"""What people call the columns of a table."""

import re
from collections.abc import Sequence
from itertools import permutations

_listed = str.split

# The two ends of a link. The first list is hardly ever a pair of nodes, or about anything but the link.
SURE_ENDS = _listed("source/target from/to src/dst src/dest src/tgt src/trg source/destination source/dest")
ROLES = _listed(
    """origin/destination origin/dest head/tail sender/receiver sender/recipient parent/child ego/alter start/end
    follower/followee follower/followed follower/following citing/cited caller/callee subject/object left/right
    user/friend person/friend node/neighbor node/neighbour employee/manager rater/ratee bait/prey
    client/server device/peer u/v i/j"""
)
NUMBERINGS = _listed("1/2 a/b 0/1 x/y i/j u/v one/two")  # after a shared word, as in gene_a and gene_b
PEOPLE = _listed("user uid customer client member person reader viewer buyer student author actor patient player")
THINGS = _listed(
    """item iid movie film product book isbn asin sku song track artist album article paper page video game business
    venue place event course tag topic group repo project app job skill drug disease gene protein company"""
)
RATINGS = _listed("weight rating score value sign label vote trust")
TIMES = _listed("time timestamp ts date datetime year at")
MEASURES = RATINGS + TIMES + _listed("count strength distance cost price quantity amount probability logit rank type")
MEASURES += _listed("port bytes packets pkts")
VERDICTS = RATINGS + _listed("y edge link exists click clicked liked correlation corr sentiment polarity")
KEYS = _listed("id nr no row key pk")
CLASSES = _listed("class classes label category group community cluster type department")
NODES = _listed("id node vertex name source")
ROLE_WORDS = [word for pair in SURE_ENDS + ROLES for word in pair.split("/")]
KNOWN = {*ROLE_WORDS, *PEOPLE, *THINGS, *MEASURES, *CLASSES, *NODES}


def words(heading: str) -> list[str]:
    """`FromNodeIds`, `from_node_id` and `from nodeid:token` all give from, node, id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", " ", re.sub(r"(?<=.):\w+$", "", heading))
    found = re.findall(r"[^\W_]+", spaced.lower())
    found = [word[:-1] if word.endswith("s") and word[:-1] in KNOWN else word for word in found]
    return " ".join(f"{word[:-2]} id" if word.endswith("id") and word[:-2] in KNOWN else word for word in found).split()


def subject(heading: str) -> str:
    """What a column holds: `movie` for `movieId` or `Movie title`."""
    return " ".join([word for word in words(heading) if word not in ("id", "name", "title", "idx")] or words(heading))


def ends_in(heading: str, vocabulary: Sequence[str]) -> bool:
    return any(word in vocabulary for word in words(heading)[-1:])


def is_usual(heading: str) -> bool:
    return bool(found := words(heading)) and KNOWN.issuperset(found)


def find_pair(header: Sequence[str], pairs: Sequence[str], shared: int = 0) -> tuple[int, int] | None:
    """The columns whose headings differ only as one of `pairs` does, such as `source_id` and `target_id`."""
    names = [[word for word in words(heading) if word != "id"] for heading in header[:64]]
    for first, second in (pair.split("/") for pair in pairs):
        found = [
            (len(name), one, names.index(other))
            for one, name in enumerate(names)
            if first in name and len(name) > shared and not set(name).intersection(MEASURES)
            if (other := [second if word == first else word for word in name]) in names
        ]
        if found:
            return min(found)[1:]
    return None


def two_kinds(pair: Sequence[str]) -> tuple[int, int] | None:
    """The order of two headings that name two kinds of node, people first."""
    kinds = [*map(subject, pair), "", ""]
    orders = [(a, b) for among in (PEOPLE, THINGS) for a, b in permutations((0, 1)) if kinds[a] in among]
    return next(((a, b) for a, b in orders if kinds[b] in THINGS and kinds[a] != kinds[b]), None)


def usual_pair(header: Sequence[str], numbered: bool = True) -> tuple[int, int] | None:
    """The order of the first two headings, if people head two nodes so."""
    counts_on = len(header) > 2 and words(header[2])[:-1] == words(header[0])[:-1]  # as R's V1,V2,V3 do
    twins = find_pair(header[:2], NUMBERINGS, shared=1) if numbered and not counts_on else None
    return find_pair(header[:2], ROLES) or two_kinds(header[:2]) or twins


def has_later_nodes(header: Sequence[str]) -> bool:
    """Whether a heading after the first two is one of a node."""
    is_kind = not {*map(subject, header[2:])}.isdisjoint(PEOPLE + THINGS)
    return bool(find_pair(header[1:], ROLES) or (is_kind and not find_pair(header[:2], ROLES)))


def are_usual(row: Sequence[str]) -> bool:
    """Whether a row reads as a header by its words alone."""
    numbered = find_pair(row, NUMBERINGS, shared=1) and KNOWN.intersection(words(" ".join(row[:2])))
    return bool(numbered or find_pair(row, ROLES) or two_kinds(row) or all(map(is_usual, [*filter(None, row)][:2])))


def two_id_spaces(pair: Sequence[str]) -> bool:
    """Whether two columns are headed as ids of different things, such as `shop_id` and `supplier_id`."""
    first, second, *_ = (set(words(heading)) for heading in (*pair, "", ""))
    roles = (first | second).intersection(ROLE_WORDS).difference(PEOPLE)
    return first & second == {"id"} and not roles and min(len(subject(heading)) for heading in pair) > 2
