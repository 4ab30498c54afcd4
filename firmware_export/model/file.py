"""Reading an .n2b file: the runtime validates it, and each part is decoded when first asked for."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from firmware_export.model import layout, records
from firmware_export.model.data import BLOCK_NODES, ClassHead, Head, Links, ModelData, Quality
from firmware_export.runtime import n2b


@contextmanager
def _decoding(part: str) -> Iterator[None]:
    """The checksum shows that a file is as it was written, not that it was written right."""
    try:
        yield
    except (IndexError, ValueError, TypeError) as error:
        raise N2BError(f"the model's {part} are damaged; copy or train it again") from error


class ModelFile:
    def __init__(self, source: bytes | n2b.Model) -> None:
        self.runtime = source if isinstance(source, n2b.Model) else n2b.Model(source)
        self.nodes, self.bits, self.size = self.runtime.nodes, self.runtime.bits, self.runtime.size
        self._bytes = np.frombuffer(self.runtime.memory, np.uint8, self.size)
        self._bytes.flags.writeable = False
        self.header = self._bytes[: layout.HEADER.itemsize].view(layout.HEADER)[0]

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "ModelFile":
        return cls(n2b.Model(path))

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
    def block_codes(self) -> NDArray[np.uint8] | None:
        size = self.nodes // BLOCK_NODES * self.bits // 8 if len(self.section("block_reaches")) else 0
        return self.section("block_codes")[:size].reshape(-1, self.bits // 8) if size else None

    @cached_property
    def heads(self) -> tuple[Head, ...]:
        """Narrowest first."""
        heads, class_bytes = [], self.section("class_heads")
        with _decoding("heads"):
            for row in self.section("heads").view(layout.HEAD):
                bits, classes = int(row["bits"]), None
                if count := int(self.header["classes"]):
                    table = np.frombuffer(class_bytes, layout.class_head_type(bits), count)
                    classes = ClassHead(table["planes"], table["step"], table["intercept"])
                    class_bytes = class_bytes[table.nbytes :]
                quality = None if row["quality"][0] == layout.NO_QUALITY else Quality(*(row["quality"] / 100).tolist())
                thresholds = tuple(None if at == layout.NO_THRESHOLD else at for at in row["thresholds"].tolist())
                weight, bias_weight, intercept, shift = row[["weight", "bias_weight", "intercept", "shift"]].tolist()
                heads.append(Head(bits, weight, bias_weight, intercept, shift, quality, thresholds, classes))
        return tuple(reversed(heads))

    @property
    def head(self) -> Head:
        """The one that scores."""
        return self.heads[-1]

    @cached_property
    def name_text(self) -> tuple[records.Bytes, records.Offsets] | None:
        """All names' UTF-8 end to end, and where each starts."""
        with _decoding("names"):
            return records.unpack_records(self.section("names"), self.nodes) if len(self.section("names")) else None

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
            return records.unpack_links(self.section("links"), self.nodes) if len(self.section("links")) else None

    @cached_property
    def notes(self) -> dict[str, Any]:
        with _decoding("notes"):
            return dict(json.loads(self.section("notes").tobytes().rstrip(b"\0") or b"{}"))

    def data(self) -> ModelData:
        """Everything but hashed names, which cannot be turned back into text."""
        return ModelData(
            self.codes,
            self.biases,
            self.heads,
            self.names,
            self.links,
            self.sides,
            self.class_names,
            tuple(self.header["newcomer_biases"].tolist()),
            self.notes,
            int(self.header["name_slots"]),
            self.block_codes,
        )
