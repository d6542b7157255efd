import pytest
from hypothesis import given
from hypothesis import strategies as st

from loanlab.core.changes import with_changes
from loanlab.core.errors import ConfigError

CONFIG = {"name": "mine", "fee": 2.0, "cost": 5, "seed": "7", "factors": "{}", "pilot": False}


@pytest.mark.parametrize(
    ("key", "typed", "meant"),
    [
        ("fee", "3,60", 3.6),
        ("fee", " 0,125 ", 0.125),
        ("fee", "1.125", 1.125),
        ("fee", 3, 3.0),
        ("cost", "10,0", 10),
        ("seed", "", ""),
        ("seed", 12, "12"),
        ("factors", {"tone": ["plain", "wärm"]}, '{"tone": ["plain", "wärm"]}'),
        ("pilot", "yes", True),
    ],
)
def test_a_change_is_read_as_it_was_meant(key, typed, meant):
    read = with_changes(CONFIG, {key: typed})[key]
    assert (read, type(read)) == (meant, type(meant))


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        *(("fee", typed) for typed in ("ten", "10-", "", None, "1,000", "3,6,0", "nan", "3_60")),
        *(("cost", typed) for typed in ("2.5", "1.000", True, "9" * 50_000, [5])),
        ("pilot", "maybe"),
    ],
    ids=lambda value: str(value)[:10],
)
def test_anything_unclear_is_refused_by_its_key(key, typed):
    with pytest.raises(ConfigError, match=f"^{key} cannot be"):
        with_changes(CONFIG, {key: typed})


@given(st.integers(0, 99_999), st.sampled_from(".,"))
def test_any_amount_reads_the_same_with_a_point_or_a_comma(cents, mark):
    typed = f"{cents // 100}{mark}{cents % 100:02}"
    assert with_changes(CONFIG, {"fee": typed})["fee"] == cents / 100
