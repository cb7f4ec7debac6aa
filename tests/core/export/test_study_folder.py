import pytest

from core.common.errors import InputError
from core.export.study.folder import write_folder


def test_a_second_export_replaces_the_first_whole(tmp_path):
    folder = tmp_path / "study"
    write_folder(folder, {"Auto/1.svg": b"old", "methods.md": b"old"})
    write_folder(folder, {"ELM/1.svg": b"new", "methods.md": b"new"})
    assert not (folder / "Auto").exists()
    assert (folder / "methods.md").read_bytes() == b"new"


@pytest.mark.parametrize("name", ["methods.md", "my draft.docx"])
def test_somebodys_work_in_the_folder_stops_the_export(tmp_path, name):
    folder = tmp_path / "study"
    write_folder(folder, {"methods.md": b"old"})
    (folder / name).write_bytes(b"mine")
    with pytest.raises(InputError, match=name):
        write_folder(folder, {"methods.md": b"new", "1.svg": b"new"})
    assert (folder / name).read_bytes() == b"mine"
    assert not (folder / "1.svg").exists()
