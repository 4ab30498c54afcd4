"""export.json: what an export folder is for, and which of its files export wrote."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path, PureWindowsPath

MANIFEST = "export.json"
MARK = "n2b-edge export"


@dataclass(frozen=True)
class Manifest:
    target: str
    prefix: str
    files: dict[str, str]  # path within the folder -> SHA-256
    borrowed: list[str]  # files that were there already with the right content; they stay the user's

    def encode(self) -> bytes:
        return json.dumps({"written_by": MARK, **asdict(self)}, indent=2).encode() + b"\n"

    def owns(self, name: str) -> bool:
        return name in self.files and name not in self.borrowed

    def is_intact(self, folder: Path, name: str) -> bool:
        return (folder / name).is_file() and digest((folder / name).read_bytes()) == self.files.get(name)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_manifest(folder: Path) -> Manifest | None:
    """None unless the folder has a manifest that export wrote."""
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        manifest = Manifest(str(fields["target"]), str(fields["prefix"]), dict(fields["files"]), fields["borrowed"])
        paths = map(PureWindowsPath, manifest.files)  # which knows both separators, and drives
        inside = not any(path.anchor or ".." in path.parts for path in paths)
        return manifest if inside and fields["written_by"] == MARK else None
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError, KeyError, TypeError):
        return None
