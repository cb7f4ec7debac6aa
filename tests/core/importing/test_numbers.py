import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.common.formatting import superscript
from core.importing.numbers import parse_typed, read_number, text_kind

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("0,45", 0.45, None),
        (",5", 0.5, None),
        ("400.", 400, None),
        ("\u00a0400 ", 400, None),
        ("４００", 400, None),
        ("1.234,5", 1234.5, None),
        ("1,234.5", 1234.5, None),
        ("1\u202f234,5", 1234.5, None),
        ("1'234", 1234, None),
        ("1,234,567", 1234567, None),
        ("−5", -5, None),
        ("8.5×10⁻¹²", 8.5e-12, None),
        ("8,5 x 10^-12 m²/s", 8.5e-12, "m2/s"),
        ("8.5x10-12", 8.5e-12, None),
        ("8,512E-12", 8.512e-12, None),
        ("28 d", 28, "d"),
        ("28天", 28, "d"),
        ("10 %", 10, "%"),
        ("3592 ± 120", 3592, None),
        ("3592 +/- 120 C", 3592, "C"),
        ("400 kg/m³", 400, "kg/m3"),
    ],
)
def test_numbers_as_people_type_them(text, value, unit):
    reading = read_number(text)
    assert (reading.value, reading.grouped, reading.unit) == (value, None, unit)


@pytest.mark.parametrize(
    "text", ["", "1-3", "1/2", "1:2", "<100", "nan", "inf", "1e999", "M1", "42.5R", "1.2.3", "4 5", "1_0"]
)
def test_what_is_not_one_number(text):
    assert read_number(text) is None


def test_three_digits_after_one_mark_have_two_readings():
    assert read_number("3,592")[:3] == (3.592, 3592, ",")
    assert read_number("0,592").grouped is None


@seeded
@given(st.integers(0, 10**9), st.integers(0, 5), st.sampled_from([".,", ",.", ", ", ".'", ",\u00a0", ".", ","]))
def test_any_locale_reads_back_or_offers_both_readings(digits, places, marks):
    value = round(digits / 10**places, places)
    text = f"{value:,.{places}f}".translate(str.maketrans({".": marks[0], ",": marks[1:]}))
    reading = read_number(text)
    assert (reading.value if reading.grouped is None or reading.mark == marks[0] else reading.grouped) == value


@seeded
@given(
    st.integers(100, 999),
    st.integers(-15, 9),
    st.sampled_from(["{m}e{p}", "{m}×10{s}", "{m} x 10^{p}", "{m}*10^({p})"]),
)
def test_any_power_of_ten(digits, power, form):
    assert read_number(form.format(m=digits / 100, p=power, s=superscript(power))).value == float(
        f"{digits / 100}e{power}"
    )


@seeded
@given(st.text("0123456789.,' -+eEx×^±%()d⁻¹²", max_size=12) | st.text(max_size=12))
def test_any_text_is_a_finite_number_or_has_a_kind(text):
    reading = read_number(text)
    assert abs(reading.value) < float("inf") if reading else text_kind(text)


def test_a_form_field_takes_either_mark_and_does_not_guess():
    assert [parse_typed(text) for text in ("0,45", " 0.45", "1.250", "", "28 d", "1,250")] == [
        0.45,
        0.45,
        1.25,
        *[None] * 3,
    ]
    assert [parse_typed("1,250", near=near) for near in (2, 900)] == [1.25, 1250]
