"""Reading an .n2b file: the runtime validates it, and each part is decoded when first asked for."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from firmware_export.model import layout, migrate, records
from firmware_export.model.data import BLOCK_NODES, NEWCOMER_STEPS, Head, Links, ModelData, Packing, input_count
from firmware_export.model.heads import unpack_heads
from firmware_export.model.links import WIDTH_CLASSES, unpack_links
from firmware_export.model.names import unpack_names
from firmware_export.model.work import Work, work_of
from firmware_export.runtime import n2b


@contextmanager
def _decoding(part: str) -> Iterator[None]:
    """The checksum shows that a file is as it was written, not that it was written right."""
    try:
        yield
    except (IndexError, ValueError, TypeError) as error:
        raise N2BError(f"the model's {part} are damaged; copy or train it again") from error


class ModelFile:
    migrated = False  # whether it was given in an older format

    def __init__(self, source: bytes | n2b.Model) -> None:
        if isinstance(source, bytes) and migrate.is_older(source):
            source, self.migrated = migrate.upgraded(source), True
        self.runtime = source if isinstance(source, n2b.Model) else n2b.Model(source)
        self.nodes, self.bits, self.size = self.runtime.nodes, self.runtime.bits, self.runtime.size
        self._bytes = np.frombuffer(self.runtime.memory, np.uint8, self.size)
        self._bytes.flags.writeable = False
        self.header = self._bytes[: layout.HEADER.itemsize].view(layout.HEADER)[0]

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "ModelFile":
        with Path(path).open("rb") as file:
            start = file.read(8)
            if not migrate.is_older(start):
                return cls(n2b.Model(path))
            opened = cls(migrate.upgraded(start + file.read(), os.fspath(path)))
        opened.migrated = True
        return opened

    @cached_property
    def raw(self) -> bytes:
        return self._bytes.tobytes()

    def section(self, name: str) -> records.Bytes:
        """With its padding."""
        index = layout.SECTIONS.index(name)
        return self._bytes[self.header["offsets"][index] : self.header["offsets"][index + 1]]

    def section_sizes(self) -> dict[str, int]:
        """They add up to the file's size."""
        return {"header": layout.HEADER.itemsize} | {name: len(self.section(name)) for name in layout.SECTIONS}

    @property
    def codes(self) -> NDArray[np.uint8]:
        return self.section("codes")[: self.nodes * self.bits // 8].reshape(self.nodes, -1)

    @property
    def biases(self) -> NDArray[np.uint8]:
        return self.section("biases")[: self.nodes]

    @property
    def source_biases(self) -> NDArray[np.uint8] | None:
        """Directed only."""
        return self.section("source_biases")[: self.nodes] if len(self.section("source_biases")) else None

    @property
    def traits(self) -> NDArray[np.uint8] | None:
        count = int(self.header["traits"])
        with _decoding("traits"):
            return self.section("traits")[: self.nodes * count].reshape(self.nodes, count) if count else None

    @property
    def newcomers(self) -> NDArray[np.uint8]:
        count = 2 + int(self.header["traits"])
        with _decoding("biases for new nodes"):
            return self.section("newcomers")[: NEWCOMER_STEPS * count].reshape(NEWCOMER_STEPS, count)

    @cached_property
    def removed(self) -> NDArray[np.bool_] | None:
        """None if no node is."""
        marks = self.section("removed")
        return np.unpackbits(marks, count=self.nodes, bitorder="little").view(bool) if len(marks) else None

    @property
    def live(self) -> NDArray[np.bool_]:
        return np.ones(self.nodes, bool) if self.removed is None else ~self.removed

    @property
    def block_codes(self) -> NDArray[np.uint8] | None:
        size = self.nodes // BLOCK_NODES * self.bits // 8 if len(self.section("block_reaches")) else 0
        return self.section("block_codes")[:size].reshape(-1, self.bits // 8) if size else None

    @cached_property
    def heads(self) -> tuple[Head, ...]:
        """Narrowest first."""
        inputs = input_count(self.source_biases is not None, int(self.header["traits"]))
        table, links, classes = map(self.section, ("heads", "link_heads", "class_heads"))
        with _decoding("heads"):
            return unpack_heads(table, links, inputs, classes, int(self.header["classes"]))

    @property
    def head(self) -> Head:
        """The one that scores."""
        return self.heads[-1]

    @cached_property
    def name_text(self) -> tuple[records.Bytes, records.Offsets] | None:
        """All names' UTF-8 end to end, and where each starts. A removed node's is empty."""
        section = self.section("names")
        with _decoding("names"):
            return unpack_names(section, int(self.header["number_bits"]), self.live) if len(section) else None

    @cached_property
    def names(self) -> list[str] | None:
        with _decoding("names"):
            return records.split_text(*self.name_text) if self.name_text else None

    @property
    def class_names(self) -> list[str]:
        return self.runtime.classes

    @cached_property
    def sides(self) -> NDArray[np.uint8] | None:
        changes = self.section("sides").view("<u4")
        return (np.searchsorted(changes, np.arange(self.nodes), "right") % 2).astype(np.uint8) if len(changes) else None

    @cached_property
    def links(self) -> Links | None:
        with _decoding("known links"):
            return unpack_links(self.runtime) if len(self.section("degrees")) else None

    @cached_property
    def work(self) -> Work | None:
        """None without a link head."""
        return (
            work_of(self.links, self.head.link, int(self.header["most_links"]))
            if self.links and self.head.link
            else None
        )

    @cached_property
    def notes(self) -> dict[str, Any]:
        with _decoding("notes"):
            return dict(json.loads(self.section("notes").tobytes().rstrip(b"\0") or b"{}"))

    def data(self) -> ModelData:
        """Everything but hashed names, which cannot be turned back into text."""
        widths = self.section("link_widths").reshape(-1, 4)
        return ModelData(
            self.codes,
            self.biases,
            self.heads,
            self.names,
            self.links,
            self.sides,
            self.class_names,
            self.newcomers,
            self.notes,
            self.source_biases,
            self.traits,
            self.removed,
            Packing(int(self.header["name_slots"]), self.block_codes, widths if len(widths) == WIDTH_CLASSES else None),
            bool(self.runtime.parts & n2b.IS_ONE_SIDE),
        )
