"""Putting an export's files into a folder so that nothing is lost.

Everything is written to a draft first. Files that export did not write are never touched, and one that it wrote and
the user then changed is kept under another name.
"""

import contextlib
import ctypes
import itertools
import os
import secrets
import shutil
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from firmware_export.errors import N2BError
from firmware_export.exporters.manifest import MANIFEST, Manifest, digest, read_manifest

_MOST_ENTRIES_TO_MIRROR = 5000
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


@dataclass
class _Plan:
    write: dict[str, bytes] = field(default_factory=dict)
    remove: list[str] = field(default_factory=list)
    set_aside: dict[str, str] = field(default_factory=dict)
    borrowed: list[str] = field(default_factory=list)


def check_folder(folder: Path) -> None:
    """Refuse, before any work, a place where no folder can be."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise N2BError(f"{nearest} is not a folder; choose another place with -o")


def write_folder(folder: Path, files: Mapping[str, bytes], target: str, prefix: str, source: Path | None) -> list[str]:
    """Make `folder` hold `files`, leaving `source` as it is. Returns notes for the user."""
    plan = _plan(folder, files, source)
    digests = {name: digest(content) for name, content in files.items()}
    plan.write[MANIFEST] = Manifest(target, prefix, digests, plan.borrowed).encode()
    try:
        _carry_out(plan, folder.resolve())
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from None
    return [f"{folder / name} had been changed, so it is kept as {kept}" for name, kept in plan.set_aside.items()]


def _plan(folder: Path, files: Mapping[str, bytes], source: Path | None) -> _Plan:
    earlier = read_manifest(folder)
    if earlier is None and os.path.lexists(folder / MANIFEST):
        raise _not_ours(folder / MANIFEST)
    earlier = earlier or Manifest("", "", {}, [])
    plan = _Plan()
    for name, content in files.items():
        path = folder / name
        if obstacle := _obstacle(folder, name):
            raise _not_ours(obstacle)
        if not os.path.lexists(path):
            plan.write[name] = content
        elif path.is_file() and path.read_bytes() == content:
            if not earlier.owns(name) or path.is_symlink():
                plan.borrowed.append(name)
        elif _is_source(path, source):
            raise N2BError(f"exporting to {folder} would replace its input, {source}; choose another folder with -o")
        elif not earlier.owns(name):
            raise _not_ours(path)
        else:
            plan.write[name] = content
            if path.is_symlink() or not earlier.is_intact(folder, name):
                spare_names = (f"{name}.changed{number or ''}" for number in itertools.count())
                plan.set_aside[name] = next(spare for spare in spare_names if not os.path.lexists(folder / spare))
    plan.remove = [
        name
        for name in earlier.files.keys() - files.keys()
        if earlier.owns(name) and not _obstacle(folder, name) and earlier.is_intact(folder, name)
    ]
    return plan


def _not_ours(path: Path) -> N2BError:
    return N2BError(f"{path} is in the way, and export did not write it; move it, or choose another folder with -o")


def _is_source(path: Path, source: Path | None) -> bool:
    return source is not None and path.exists() and path.samefile(source)


def _obstacle(folder: Path, name: str) -> Path | None:
    """A file or a link where `name` needs a subfolder."""
    subfolders = (folder / parent for parent in Path(name).parents[:-1])
    return next((path for path in subfolders if path.is_symlink() or (path.exists() and not path.is_dir())), None)


def _carry_out(plan: _Plan, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    beside = not folder.exists() or (os.access(folder.parent, os.W_OK) and not os.path.ismount(folder))
    scratch = (folder.parent if beside else folder) / f".n2b-{secrets.token_hex(4)}.part"
    try:
        scratch.mkdir(mode=0o700)
        draft = scratch / "draft"
        for name, content in plan.write.items():
            _write_draft(draft / name, content, like=folder / name)
        if not folder.exists():
            draft.rename(folder)
            return
        with _behind_stand_in(folder, scratch / "folder") if beside else contextlib.nullcontext(folder) as place:
            _move_in(plan, scratch, place)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _write_draft(path: Path, content: bytes, like: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if like.is_file():  # a model reveals its graph, so a private file stays private
        shutil.copymode(like, path)
    elif content.startswith(b"\x7fELF"):
        mode = path.stat().st_mode
        path.chmod(mode | (mode & 0o444) >> 2)


def _move_in(plan: _Plan, scratch: Path, folder: Path) -> None:
    """All of the plan or, after Ctrl-C or a file that another program holds open, none of it."""
    earlier = [name for name in (*plan.remove, *plan.write) if os.path.lexists(folder / name)]
    moves = [
        (folder / name, folder / plan.set_aside[name] if name in plan.set_aside else scratch / f"earlier{number}")
        for number, name in enumerate(earlier)
    ]
    moves += [(scratch / "draft" / name, folder / name) for name in plan.write]
    begun = []
    try:
        for source, destination in moves:
            destination.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, destination))
            source.rename(destination)
    except BaseException:
        for source, destination in reversed(begun):
            if not os.path.lexists(source):
                destination.rename(source)
        raise
    for name in plan.remove:
        for parent in Path(name).parents[:-1]:
            with contextlib.suppress(OSError):  # it stays unless empty
                (folder / parent).rmdir()


@contextlib.contextmanager
def _behind_stand_in(folder: Path, aside: Path) -> Iterator[Path]:
    """Yield where the folder is, while a hard-linked mirror of it takes its name.

    The name thus shows the earlier export until the new one is complete, whenever we are stopped. Swapping back,
    rather than swapping a new folder in, keeps a shell that is inside it working. Only Linux can swap, and no
    plain rename survives a kill. Elsewhere, or for a huge folder, `_move_in` works on the folder under its own name.
    """
    swapped = False
    if sys.platform == "linux" and not any(itertools.islice(folder.rglob("*"), _MOST_ENTRIES_TO_MIRROR, None)):
        with contextlib.suppress(OSError):
            shutil.copytree(folder, aside, symlinks=True, copy_function=os.link)
            _swap(folder, aside)
            swapped = True
    yield aside if swapped else folder
    if swapped:
        _swap(folder, aside)


def _swap(one: Path, other: Path) -> None:
    rename = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None)
    if rename is None or rename(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
