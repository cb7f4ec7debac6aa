import errno
import os

import pytest

from core.common.errors import InputError
from core.common.files import check_destination, write_whole
from core.common.formatting import given, number
from core.common.settings import Settings, setting


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (3592.4, "3592"),
        (0.45219, "0.452"),
        (8.5e-12, "8.50×10⁻¹²"),
        (0.0, "0"),
        (float("nan"), "–"),
        (9.996, "10.0"),
        (-0.02, "-0.0200"),
    ],
)
def test_numbers_show_three_digits_and_never_vanish(value, text):
    assert number(value) == text


def test_typed_values_are_shown_as_typed():
    assert [given(v) for v in (0.45, 306.7, 28.0, 1.25e-11)] == ["0.45", "306.7", "28", "1.250×10⁻¹¹"]


class Example(Settings):
    neurons: int = setting(20, "Neurons", "How many.", ge=1, published=28)


def test_presets_and_overrides():
    assert Example.parse({}).neurons == 20
    assert Example.parse({}, "published").neurons == 28
    assert Example.parse({"neurons": "5"}, "published").describe() == [("Neurons", "5")]


@pytest.mark.parametrize(
    ("value", "words"), [("0", "greater than or equal to 1"), ("many", "whole number"), (2.5, "whole number")]
)
def test_a_wrong_setting_is_named(value, words):
    with pytest.raises(InputError, match=f"Neurons must .*{words}") as caught:
        Example.parse({"neurons": value})
    assert caught.value.field == "neurons"


@pytest.mark.parametrize(
    ("step", "code", "words"),
    [
        ("fsync", errno.ENOSPC, "disk is full"),
        ("replace", errno.EACCES, "open in another program"),
        ("fsync", errno.EROFS, "read-only"),
    ],
)
def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch, step, code, words):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    path = tmp_path / "report.xlsx"
    write_whole(path, b"old")
    monkeypatch.setattr(os, step, fail)
    with pytest.raises(InputError, match=f"report.xlsx could not be saved: .*{words}"):
        write_whole(path, b"new")
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_an_input_is_never_a_destination_under_any_name(tmp_path):
    source = tmp_path / "mixes.csv"
    source.write_text("data")
    (tmp_path / "link.csv").hardlink_to(source)
    with pytest.raises(InputError, match="never overwritten"):
        check_destination(tmp_path / "link.csv", (".csv",), source)
