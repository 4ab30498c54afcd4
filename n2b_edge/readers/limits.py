"""How large a graph may be, and how much a small file may claim."""

import io
import re
import zipfile

from firmware_export.errors import N2BError
from firmware_export.model.data import MAX_NODES

MAX_EDGES = 500_000_000  # as listed, repeats included
MAX_LINE_BYTES = 16 << 20
MAX_UNLISTED_NODES = 1_000_000  # each costs a name, but not a byte of the file
MAX_UNPACKING = 100  # real graph files pack 3 to 50 times; a run of one byte packs 1,000 times
FREE_UNPACKED_BYTES = 32 << 20
MAX_EMPTY_CELLS = 5_000_000  # beside ten for each filled one; about 40 bytes each while a sheet is read


def check_size(source: str, nodes: int = 0, edges: int = 0) -> None:
    for what, count, limit in ("nodes", nodes, MAX_NODES), ("edges", edges, MAX_EDGES):
        if count > limit:
            raise N2BError(f"{source} has at least {count:,} {what}, and the limit is {limit:,}; use a part of it")


def check_claim(source: str, nodes: int, listed: int) -> None:
    """For a file that only states its number of nodes, and has room to list `listed` of them."""
    check_size(source, nodes)
    if nodes > listed + MAX_UNLISTED_NODES:
        fault = f"claims {nodes:,} nodes, nearly all without a link, and the limit is {MAX_UNLISTED_NODES:,} of those"
        raise N2BError(f"{source} {fault}; correct its size, or save its links as a table")


def check_unpacking(source: str, packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_UNPACKED_BYTES, MAX_UNPACKING * packed):
        raise N2BError(f"{source} unpacks to over {MAX_UNPACKING} times its size, the limit; give it uncompressed")


def checked_archive(source: str, data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_unpacking(source, len(data), sum(part.file_size for part in archive.infolist()))
    return archive


def check_sheet(source: str, xml: bytes) -> None:
    """A sheet is read as one rectangle, out to its furthest row and column."""
    if cells := re.findall(rb'[<:]c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>', xml):
        letters, row = max((len(cell[0]), cell[0]) for cell in cells)[1], max(int(cell[1]) for cell in cells)
        width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
        if width * row > 11 * len(cells) + MAX_EMPTY_CELLS:
            fault = f"reaches column {letters.decode()} and row {row:,}, but is nearly all empty"
            raise N2BError(f"{source} {fault}; delete the stray cells outside its table")
