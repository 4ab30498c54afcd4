"""Export loses nothing: not the earlier folder, not the user's files, not its own input."""

import errno
import itertools
import json
import os
import signal
import sys

import pytest

from firmware_export.errors import N2BError
from firmware_export.exporters import folder as folders
from firmware_export.exporters.export import export
from tests.exporters.support import contents, model_file, save

OLD = {"model.n2b": b"old", "src/kept.c": b"same", "gone/stale.c": b"stale"}
NEW = {"model.n2b": b"new", "src/kept.c": b"same", "src/added.c": b"added", "more/added.c": b"added"}
FILE_OPERATIONS = {"open", "os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.link", "os.chmod", "ctypes.dlsym"}


def write(folder, files):
    return folders.write_folder(folder, files, "c", "n2b", None)


def earlier_export(folder):
    write(folder, OLD)
    (folder / "src/mine.c").write_text("mine")
    return folder


def write_in_a_child_stopped_at(step, stop, folder):
    """Whether the writing reached that file operation."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] != 0
    steps, reached = itertools.count(), []

    def hook(event, _):
        if event in FILE_OPERATIONS and next(steps) == step:
            reached.append(step)
            stop()

    try:
        sys.addaudithook(hook)
        write(folder, NEW)
    finally:
        os._exit(len(reached))


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def interrupt():
    raise KeyboardInterrupt


def fill_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    ("platform", "stop"), [("linux", kill), *itertools.product(["linux", "darwin"], [interrupt, fill_disk])]
)
def test_stopped_at_any_step_the_folder_is_wholly_old_or_wholly_new(tmp_path, monkeypatch, platform, stop):
    monkeypatch.setattr(sys, "platform", platform)
    old = contents(earlier_export(tmp_path / "reference"))
    write(tmp_path / "reference", NEW)
    new, seen = contents(tmp_path / "reference"), []
    for step in itertools.count():
        folder = earlier_export(tmp_path / str(step) / "out")
        if not write_in_a_child_stopped_at(step, stop, folder):
            break
        seen.append(contents(folder))
        write(folder, NEW)
        assert contents(folder) == new
    assert [step for step, found in enumerate(seen) if found not in (old, new)] == []
    assert old in seen and new in seen


def test_a_full_disk_is_reported_for_the_folder_and_leaves_no_draft(tmp_path, monkeypatch):
    before = contents(earlier_export(tmp_path / "out"))
    monkeypatch.setattr(os, "fsync", lambda _: fill_disk())
    with pytest.raises(OSError, match=r"No space left.*out'"):
        write(tmp_path / "out", NEW)
    assert contents(tmp_path / "out") == before
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize("can_swap", [True, False])
def test_exporting_again_replaces_only_its_own_files_and_keeps_the_folder_itself(tmp_path, monkeypatch, can_swap):
    folder = earlier_export(tmp_path / "out")
    (folder / "model.n2b").chmod(0o600)
    identity = folder.stat().st_ino
    if not can_swap:
        monkeypatch.setattr(folders, "_swap", lambda *_: fill_disk())
    assert write(folder, NEW) == []
    assert {n: c for n, c in contents(folder).items() if n != "export.json"} == {**NEW, "src/mine.c": b"mine"}
    assert (folder.stat().st_ino, (folder / "model.n2b").stat().st_mode & 0o777) == (identity, 0o600)
    assert not (folder / "gone").exists() and len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("name", ["src/added.c", "more", "export.json"])
def test_a_file_of_the_users_in_the_way_stops_the_export(tmp_path, name):
    (earlier_export(tmp_path) / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(N2BError, match=f"{name} is in the way"):
        write(tmp_path, NEW)
    assert contents(tmp_path) == before


def test_exported_files_that_the_user_changed_are_kept(tmp_path):
    earlier_export(tmp_path)
    (tmp_path / "gone/stale.c").write_text("edited")
    for edit in ("first", "second"):
        (tmp_path / "src/kept.c").write_text(edit)
        assert "kept as src/kept.c.changed" in write(tmp_path, NEW)[0]
    found = contents(tmp_path)
    names = ["gone/stale.c", "src/kept.c", "src/kept.c.changed", "src/kept.c.changed1"]
    assert [found[name] for name in names] == [b"edited", b"same", b"first", b"second"]


@pytest.mark.parametrize("name", ["../mine.c", "..\\mine.c", "/mine.c", "C:mine.c"])
def test_a_manifest_that_names_a_file_outside_the_folder_is_not_ours(tmp_path, name):
    manifest = earlier_export(tmp_path) / "export.json"
    manifest.write_text(manifest.read_text().replace('"gone/stale.c"', json.dumps(name)))
    with pytest.raises(N2BError, match=r"export\.json is in the way"):
        write(tmp_path, NEW)


def test_never_writes_through_a_link(tmp_path):
    folder = earlier_export(tmp_path / "out")
    (tmp_path / "elsewhere").mkdir()
    (folder / "more").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(N2BError, match="in the way"):
        write(folder, NEW)
    assert contents(tmp_path / "elsewhere") == {}


def test_a_folders_own_model_is_never_replaced_by_its_cut(tmp_path):
    export(model_file(), "c", tmp_path)
    before = contents(tmp_path)
    with pytest.raises(N2BError, match="replace its input"):
        export(tmp_path / "model.n2b", "c", tmp_path, links=False)
    export(tmp_path / "model.n2b", "c", tmp_path)
    assert contents(tmp_path) == before


def test_a_model_exported_into_its_own_folder_stays_the_users(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "model.n2b", model_file())
    export("model.n2b", "c", ".")
    with pytest.raises(N2BError, match=r"model\.n2b is in the way"):
        export(model_file(seed=1), "c", ".")
    assert (tmp_path / "model.n2b").read_bytes() == model_file().raw
