"""What people call the columns of a table, and whether a first row is such a header."""

import re
from collections.abc import Callable, Sequence
from itertools import permutations

from n2b_edge.readers.listing import Column
from n2b_edge.readers.table import NUMBER, WHOLE, holds, is_word, plain

Knows = Callable[[str], bool]  # whether a node has this name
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
CLASSES = _listed("class classes label category group community cluster type department")
NODES = _listed("id node vertex name source")
ROLE_WORDS = [word for pair in SURE_ENDS + ROLES for word in pair.split("/")]
MISSING = _listed("na n/a nan null none")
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


def named_pair(pair: Sequence[str]) -> tuple[int, int] | None:
    return find_pair(pair, ROLES) or two_kinds(pair) or find_pair(pair, NUMBERINGS, shared=1)


def two_id_spaces(pair: Sequence[str]) -> bool:
    """Whether two columns are headed as ids of different things, such as `shop_id` and `supplier_id`."""
    first, second = (set(words(heading)) for heading in pair)
    roles = (first | second).intersection(ROLE_WORDS).difference(PEOPLE)
    return first & second == {"id"} and not roles and min(len(subject(heading)) for heading in pair) > 2


def names_columns(row: Sequence[str], named: Sequence[Column], body: Sequence[list[str]] = ()) -> bool:
    """Whether a row is surely a header: it has the headings that were asked for, or `source` and `target`."""
    asked = {plain(name) for name in named if isinstance(name, str) and not name.strip().isdecimal()}
    if asked and asked <= set(map(plain, row)):
        return True
    return find_pair(row, SURE_ENDS) is not None and not has_siblings(row, body)


def is_header(first: list[str], body: list[list[str]], knows: Knows | None = None) -> bool:
    """Usual headings are, and so are words above numbers; not words that are merely found nowhere else.

    In a file of questions, `knows` tells the model's names. Two others may be intruders, which `check` must see.
    """
    columns = [[row[index] for row in body if index < len(row)] for index in range(min(len(first), 64))]
    if len(first) > 2 and not first[0] and all(first[1:]) and all(columns[0]):
        return True  # R and pandas leave the column of row names unnamed
    if not knows and first == [str(index) for index in range(len(first))]:  # pandas numbers unnamed columns
        unlike = [column for column in columns if column and not any(map(WHOLE.fullmatch, column))]
        return bool(unlike) and (len(body) > 9 or unlike[:2] == columns[:2])
    filled = [cell for cell in first[:64] if cell]
    if not all(is_word(cell) and cell.lower() not in MISSING for cell in filled) or (knows and any(map(knows, filled))):
        return False
    numeric = [at for at, column in enumerate(columns) if holds(column, NUMBER)]
    over_numbers = [first[at] for at in numeric if first[at] and (at > 1 or not knows)]
    names = {name for at, column in enumerate(columns) if at not in numeric for name in column}
    recurs = names.intersection(filled).difference(over_numbers)
    if over_numbers:
        return not recurs or any(map(is_usual, over_numbers))
    if recurs or has_siblings(first, body) or not (body or knows):
        return False
    # `hero1,hero2` stands out above `ann,bob`, but not above `pc1,10.0.0.7`.
    stands_out = not knows and not re.search(r"\d", "".join(names))
    twins = find_pair(first, NUMBERINGS, 1) and (stands_out or words(filled[0])[0] in KNOWN)
    marked = not knows and first[0].startswith("#") and not any(name.startswith("#") for name in names)
    return bool(twins or marked or find_pair(first, ROLES) or two_kinds(first[:2]) or all(map(is_usual, filled[:2])))


def has_siblings(first: Sequence[str], body: Sequence[list[str]]) -> bool:
    """As `node1` has in `node7`, and `Team A` in `Team C`."""

    def family(name: str) -> str:
        return re.sub(r"\d+|(?<![^\W_])[A-Za-z]$|^[^@]+(?=@)", "*", name)

    families = {family(cell) for row in body[:200] for cell in row[:2] if is_word(cell)}
    return any("*" in family(cell) and family(cell) in families for cell in first[:2])
