"""A file, a pipe or standard input, read once from start to end."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import select
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

from firmware_export.errors import N2BError
from n2b_edge.readers.limits import MAX_LINE_BYTES, check_unpacking

BLOCK_BYTES = 1 << 20
FIRST_PAUSE_SECONDS = 0.2  # long enough for a header and the rows below it to arrive together
PAUSE_SECONDS = 0.01
UNPACKERS: dict[bytes, Callable[[Any], Any]] = {b"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, b"\xfd7zXZ": lzma.open}


class Input:
    """`head` shows what kind of file this is. After that, take its bytes or its text, once.

    With `live`, lines are handed on as soon as their writer pauses, so that a program can ask and wait for the answer.
    """

    def __init__(self, path: str | os.PathLike[str], live: bool = False) -> None:
        self.name = "standard input" if os.fspath(path) == "-" else os.fspath(path)
        self._chunks = self._read(os.fspath(path), live)
        self.head = next(self._chunks, b"").removeprefix(codecs.BOM_UTF8)

    def raw(self) -> bytes:
        return b"".join([self.head, *self._chunks])

    def text(self) -> str:
        return "".join(self.blocks())

    def blocks(self) -> Iterator[str]:
        """The text in whole rows, each of which ends in a line feed."""
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8")(), translate=True)
        line, rest = 1, ""
        for chunk in chain([self.head], self._chunks, [b""]):
            final = len(chunk) + len(codecs.BOM_UTF8) < BLOCK_BYTES  # the end, or a pause
            try:  # UTF-16 can be valid UTF-8 but for its NULs; files joined by `cat` have a mark before each part
                text = rest + decoder.decode(chunk.replace(b"\0", b"\xff"), final).replace("\ufeff", "")
            except UnicodeDecodeError as error:
                line += rest.count("\n") + error.object.count(b"\n", 0, error.start)
                raise N2BError(f"{self.name}, line {line}: not UTF-8 text, or a NUL; save the file as UTF-8") from None
            end = len(text) if final else _last_row_end(text)
            line, rest = line + text.count("\n", 0, end), text[end:]
            if end:
                yield text[:end] if text[end - 1] == "\n" else text + "\n"
            if len(rest) > MAX_LINE_BYTES:
                raise N2BError(f"{self.name}, line {line}: over {MAX_LINE_BYTES >> 20} MiB long; put one row on a line")

    def _read(self, path: str, live: bool) -> Iterator[bytes]:
        file: Any
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
            unpack = next((unpack for magic, unpack in UNPACKERS.items() if re.match(magic, file.peek(10))), None)
            if unpack is None:
                yield from _between_pauses(file) if live else iter(lambda: file.read(BLOCK_BYTES), b"")
                return
            unpacked = unpack(packed := io.BytesIO(file.read()))
        try:
            while chunk := unpacked.read(BLOCK_BYTES):
                check_unpacking(self.name, packed.tell(), unpacked.tell())
                yield chunk
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise N2BError(f"{self.name} is damaged or cut short ({error}); copy it again") from None


def _between_pauses(file: Any) -> Iterator[bytes]:
    data, pause = bytearray(), FIRST_PAUSE_SECONDS
    while part := file.read1(BLOCK_BYTES):
        data += part
        # Windows cannot wait on a pipe, so there each write is answered.
        paused = part.endswith(b"\n") and (os.name == "nt" or not select.select([file], [], [], pause)[0])
        if paused or len(data) >= BLOCK_BYTES:
            yield bytes(data)
            data, pause = bytearray(), PAUSE_SECONDS
    yield bytes(data)


def _last_row_end(text: str) -> int:
    """Just past the last line end that is not, as far as can be told, between quotes."""
    last = end = text.rfind("\n") + 1
    quotes = text.count('"', 0, end) if '"' in text else 0
    while quotes % 2 and end and last - end < BLOCK_BYTES // 8:
        earlier = text.rfind("\n", 0, end - 1) + 1
        quotes, end = quotes - text.count('"', earlier, end), earlier
    return end if end and not quotes % 2 else last
