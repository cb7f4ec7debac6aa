import io
import json
import zipfile

import numpy as np
import pytest

from core.common.errors import InputError
from core.export.text_tables import clipboard_text
from core.storage import archive
from core.storage.model_file import load_model, save_model
from tests.trained import trained


@pytest.fixture
def saved(tmp_path):
    save_model(trained(), path := tmp_path / "m.chlormodel")
    return path


def rewrite(path, change):
    with zipfile.ZipFile(path) as old:
        members = {name: old.read(name) for name in old.namelist()}
    document = json.loads(members["content.json"])
    change(document, members)
    members["content.json"] = json.dumps(document)
    with zipfile.ZipFile(path, "w") as new:
        for name, data in members.items():
            new.writestr(name, data)


def npy(array, **options):
    np.save(data := io.BytesIO(), array, **options)
    return data.getvalue()


def replace_results(data):
    return lambda document, members: members.update({document["content"]["table"]["y"]["$array"]: data})


def test_it_holds_only_json_and_arrays(saved):
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile(saved).namelist()} == {"json", "npy"}
    np.testing.assert_equal(load_model(saved).model_dump(), trained().model_dump())


def test_a_newer_format_is_refused(saved):
    rewrite(saved, lambda document, _: document.update(format_version=99))
    with pytest.raises(InputError, match="newer version"):
        load_model(saved)


@pytest.mark.parametrize(
    "damage",
    [
        replace_results(npy(np.zeros(3))),
        replace_results(npy(np.array([print], dtype=object), allow_pickle=True)),
        replace_results(npy(np.zeros(90)).replace(b"(90,), }" + b" " * 9, b"(90000000000,), }")),
        lambda document, _: document["content"]["fitted"].update(kind="os:system"),
        lambda document, _: document["content"]["fitted"]["features"]["terms"][0].update(numerator=[[99, 1]]),
        lambda document, _: document["content"].pop("range_check"),
    ],
)
def test_a_damaged_file_is_refused(saved, damage):
    rewrite(saved, damage)
    with pytest.raises(InputError, match=r"m\.chlormodel is damaged"):
        load_model(saved)


def test_a_file_cut_short_is_refused(saved):
    saved.write_bytes(saved.read_bytes()[:-40])
    with pytest.raises(InputError, match="damaged"):
        load_model(saved)


def test_size_is_checked_before_anything_is_unpacked(saved, monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        load_model(saved)


def test_text_cannot_run_as_a_formula_but_numbers_stay_numbers():
    assert (
        clipboard_text([["=1+1", " @SUM(A1)", "-", -2.5, None, float("nan")]], ",")
        == "'=1+1\t' @SUM(A1)\t-\t-2,5\t\t\r\n"
    )
