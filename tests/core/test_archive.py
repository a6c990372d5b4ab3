import errno
import os
import pickle
from pathlib import Path

import numpy as np
import pytest

from tankq.core import archive
from tankq.core.archive import pack, replace_files, unpack
from tankq.core.errors import TankqError

SAVED = pack("thing", {"size": 3}, {"numbers": np.arange(3.0)})


@pytest.fixture
def file(tmp_path):
    return tmp_path / "thing.npz"


def test_header_and_arrays_come_back(file):
    file.write_bytes(SAVED)
    header, arrays = unpack("thing", file)
    assert header["size"] == 3
    assert arrays["numbers"].tolist() == [0, 1, 2]


def test_every_truncation_is_refused_by_name(file):
    for length in range(len(SAVED)):
        file.write_bytes(SAVED[:length])
        with pytest.raises(TankqError, match=r"thing\.npz is damaged"):
            unpack("thing", file)


def test_a_changed_byte_is_refused_or_harmless(file):
    for place in range(len(SAVED)):
        file.write_bytes(SAVED[:place] + bytes([SAVED[place] ^ 0x21]) + SAVED[place + 1 :])
        try:
            header, arrays = unpack("thing", file)
        except TankqError:
            continue
        assert header["size"] == 3
        assert all(array.tolist() == [0, 1, 2] for array in arrays.values())


def test_foreign_files_are_refused(file):
    np.savez(file, weights=np.zeros(3))
    with pytest.raises(TankqError, match="not a tankq thing"):
        unpack("thing", file)
    file.write_bytes(SAVED)
    with pytest.raises(TankqError, match="not a tankq agent"):
        unpack("agent", file)


def test_a_newer_format_asks_for_an_upgrade(file, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(archive, "FORMAT", archive.FORMAT + 1)
        file.write_bytes(pack("thing", {}, {}))
    with pytest.raises(TankqError, match=r"thing\.npz has format \d+.*upgrade"):
        unpack("thing", file)


class MakesFolder:
    def __init__(self, folder):
        self.folder = folder

    def __reduce__(self):
        return os.mkdir, (str(self.folder),)


def test_loading_never_unpickles(file, tmp_path):
    sign = MakesFolder(tmp_path / "unpickled")
    for content in (pickle.dumps(sign), pack("thing", {}, {"numbers": np.array([sign], object)})):
        file.write_bytes(content)
        with pytest.raises(TankqError):
            unpack("thing", file)
    assert not sign.folder.exists()


def test_a_failed_write_leaves_every_old_file(tmp_path, monkeypatch):
    first, second = tmp_path / "first", tmp_path / "second"
    replace_files({first: b"old", second: b"old"})
    room = [1]

    def fsync(_):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(TankqError, match=r"second \(No space left"):
        replace_files({first: b"new", second: b"new"})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        "first": b"old",
        "second": b"old",
    }


def test_a_write_under_a_file_is_refused(file):
    file.touch()
    with pytest.raises(TankqError, match="Cannot write"):
        replace_files({file / "inner": b""})


def test_replacing_waits_for_a_reader_as_windows_needs(file, monkeypatch):
    refusals, replace = [PermissionError(errno.EACCES, "Access is denied")] * 2, Path.replace

    def busy(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", busy)
    replace_files({file: b"new"})
    assert file.read_bytes() == b"new"
