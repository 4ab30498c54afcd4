"""The timings that `n2b bench` prints on a real board."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path

from firmware_export.errors import N2BError
from firmware_export.model.file import ModelFile
from firmware_export.toolchains.boards import TARGETS, Board

_LONGEST_FILE = 1 << 20
_SECONDS_IN = {"ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_KEYS = ("open_ms", "pair_ns", "top10_us")
_LINK_HEAD_KEYS = ("pair_codes_ns", "top10_codes_us")
_LINUX_MACHINE = r"aarch64|arm64|armv\d+l|x86_64|amd64|i\d86|riscv64"  # as uname gives it


@dataclass(frozen=True)
class Timings:
    machine: str
    kernel: str
    seconds: dict[str, float]  # by operation

    def could_be_from(self, board: Board) -> bool:
        """False when the machine or its kernel shows that it is another kind, such as the user's laptop."""
        is_linux = re.fullmatch(_LINUX_MACHINE, self.machine) is not None
        if self.machine in TARGETS:  # as an export's own examples name it
            return board in TARGETS[self.machine].boards
        if board.flash:
            return not is_linux and self.kernel == board.core.kernel
        return is_linux and self.machine.startswith(("aarch64", "arm")) and self.kernel == board.core.kernel


def read_timings(path: Path, file: ModelFile) -> Timings:
    """From the JSON alone, or from a serial log, whose last result counts."""
    with path.open("rb") as source:
        raw = source.read(_LONGEST_FILE)
    try:
        text = raw.decode(json.detect_encoding(raw), errors="replace")
        given = json.loads(re.findall(r'\{[^{}]*"top10_us"[^{}]*\}', text)[-1])
        keys = [*_KEYS, *(key for key in _LINK_HEAD_KEYS if key in given)]
        seconds = {key[:-3]: given[key] * _SECONDS_IN[key[-2:]] for key in keys}
        machine, kernel = given["machine"], given["kernel"]
        nodes, bits, checksum = (int(given[key]) for key in ("nodes", "bits", "checksum"))
        is_sound = all(math.isfinite(time) and time >= 0 for time in seconds.values())
        is_sound &= seconds["pair"] > 0 and seconds["top10"] > 0
        is_sound &= machine.isprintable() and kernel.isprintable()
    except (IndexError, KeyError, ValueError, TypeError, AttributeError, OverflowError):
        is_sound = False
    if not is_sound:
        raise N2BError(f"{path} holds no timings; make it on the board with `./n2b bench > timings.json`")
    if (nodes, bits, checksum) != (file.nodes, file.bits, file.runtime.checksum):
        raise N2BError(
            f"{path} timed another model ({nodes:,} nodes, {bits} bits, checksum {checksum}); give -m the model.n2b "
            "in the exported folder, or run `n2b bench` again"
        )
    return Timings(machine, kernel, seconds)
