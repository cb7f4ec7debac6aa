import errno
import io
import os
import shutil
import sys
from pathlib import Path

import openpyxl
import pytest

from core.common import provenance
from core.common.errors import InputError
from core.common.files import DRAFT_SUFFIX, ProtectedSpreadsheet, check_destination, write_whole
from core.importing.reading import read_workbook
from core.importing.templates import template_bytes


@pytest.fixture
def no_labels(monkeypatch):
    """As on a memory stick."""

    def unsupported(*_):
        raise OSError(errno.ENOTSUP, "not supported")

    monkeypatch.setattr(provenance, "set_label", unsupported)
    monkeypatch.setattr(provenance, "read_label", unsupported)


@pytest.fixture
def no_inodes(monkeypatch):
    """As on WebDAV."""
    real = os.stat

    def stat(*arguments, **options):
        mode, _, *rest = real(*arguments, **options)
        return os.stat_result((mode, 0, *rest))

    monkeypatch.setattr(os, "stat", stat)


def test_a_workbook_vouches_for_itself_wherever_it_goes(tmp_path, monkeypatch, no_labels):
    write_whole(tmp_path / "first.xlsx", template_bytes("rubber"))
    copy = Path(shutil.copyfile(tmp_path / "first.xlsx", tmp_path / "copy.xlsx"))
    monkeypatch.setenv("CHLORCAST_HOME", str(tmp_path / "fresh"))
    write_whole(copy, template_bytes("recycled"))
    assert openpyxl.load_workbook(copy).active["C1"].value == "w/c"


def test_a_workbook_that_was_filled_in_is_kept(tmp_path):
    write_whole(path := tmp_path / "sheet.xlsx", template_bytes("rubber"))
    book = openpyxl.load_workbook(path)
    book.active["A2"] = "Mix 1"
    book.save(path)
    with pytest.raises(ProtectedSpreadsheet):
        write_whole(path, template_bytes("rubber"))


def test_a_seal_does_not_vouch_for_other_content(tmp_path):
    write_whole(path := tmp_path / "sheet.xlsx", template_bytes("rubber"))
    path.write_bytes(path.read_bytes().replace(b"sheet1", b"sheet9"))
    with pytest.raises(ProtectedSpreadsheet):
        check_destination(path, (".xlsx",))


def test_a_csv_file_is_known_by_the_list_where_the_disk_keeps_no_labels(tmp_path, no_labels):
    write_whole(path := tmp_path / "out.csv", b"a,b\n1,2\n")
    write_whole(path, b"a,b\n3,4\n")
    assert path.read_bytes() == b"a,b\n3,4\n"


def test_a_csv_file_is_known_by_its_label_where_there_is_no_home_folder(tmp_path, monkeypatch):
    (tmp_path / "home").write_text("A file stands where the folder should be.")
    monkeypatch.setenv("CHLORCAST_HOME", str(tmp_path / "home"))
    try:
        provenance.set_label(tmp_path / "home", b"trial")
    except OSError:
        pytest.skip("this disk keeps no labels")
    write_whole(path := tmp_path / "out.csv", b"a,b\n5,6\n")
    write_whole(path, b"a,b\n7,8\n")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["home", "out.csv"]


def test_a_csv_file_filled_in_while_the_work_ran_is_kept(tmp_path):
    write_whole(path := tmp_path / "out.csv", b"a,b\n1,\n")
    check_destination(path, (".csv",))
    path.write_bytes(b"a,b\n1,1500\n")
    with pytest.raises(ProtectedSpreadsheet):
        write_whole(path, b"a,b\n2,\n")
    assert path.read_bytes() == b"a,b\n1,1500\n"


def test_an_empty_file_holds_nothing_to_lose(tmp_path):
    (path := tmp_path / "out.csv").touch()
    write_whole(path, b"a")
    assert path.read_bytes() == b"a"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_permissions_are_kept(tmp_path, mode):
    write_whole(path := tmp_path / "job.chlorcast", b"old")
    path.chmod(mode)
    write_whole(path, b"new")
    assert path.stat().st_mode & 0o777 == mode


def test_an_abandoned_draft_is_cleared_and_one_being_written_is_not(tmp_path):
    abandoned, live = tmp_path / f".0000{DRAFT_SUFFIX}", tmp_path / f".1111{DRAFT_SUFFIX}"
    abandoned.touch()
    live.touch()
    os.utime(abandoned, (0, 0))
    write_whole(tmp_path / "job.chlorcast", b"new")
    assert list(tmp_path.glob(".*")) == [live]


def test_files_without_inodes_are_told_apart_by_name(tmp_path, no_inodes):
    (source := tmp_path / "mixes.csv").write_text("data")
    write_whole(out := tmp_path / "out.csv", b"old")
    check_destination(out, (".csv",), source)
    with pytest.raises(InputError, match="never overwritten"):
        check_destination(source, (".csv",), source, overwrite=True)


@pytest.mark.parametrize("code", [errno.EACCES, errno.EBUSY])
@pytest.mark.parametrize("use", [read_workbook, lambda path: check_destination(path, (".xlsx",))])
def test_a_workbook_that_excel_has_locked_gets_advice(tmp_path, monkeypatch, code, use):
    def locked(*_, **__) -> io.IOBase:
        raise OSError(code, os.strerror(code))

    write_whole(path := tmp_path / "book.xlsx", template_bytes("rubber"))
    monkeypatch.setattr(Path, "open", locked)
    with pytest.raises(InputError, match=r"such as Excel.*Close it there"):
        use(path)
