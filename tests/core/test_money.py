import pytest

from loanlab.core.errors import ConfigError
from loanlab.core.money import Money
from loanlab.core.study import Ending, Study


@pytest.mark.parametrize(
    ("keys", "shown"),
    [
        ({}, "$6.60"),
        ({"currency": "gbp", "country": "gb"}, "£6.60"),
        ({"country": "GB"}, "US$6.60"),
        ({"currency": "EUR", "language": "de"}, "6,60\xa0€"),
        ({"currency": "EUR", "language": "de", "country": "AT"}, "€\xa06,60"),
        ({"currency": "JPY"}, "¥7"),
        ({"currency": "CNY", "language": "zh-hans"}, "¥6.60"),
    ],
)
def test_participants_read_an_amount_as_they_would_write_it(keys, shown):
    study = Study.from_config({"participation_fee": 6.6} | keys)
    assert study.local_money.format(study.base_pay_cents(Ending.FINISHED)) == shown


def test_an_amount_is_rounded_once_to_what_can_be_paid():
    yen, dollars = Money("JPY"), Money("USD")
    assert [yen.plain(yen.payable_cents(amount)) for amount in (16.499, 16.5)] == ["16", "17"]
    assert dollars.plain(dollars.payable_cents(1234.165)) == "1234.17"


def test_a_rate_keeps_its_fractions_of_a_cent():
    assert [Money("USD").format_rate(rate) for rate in (2.0, 0.125)] == ["$2.00", "$0.125"]
    assert Money("JPY").format_rate(2000.0) == "¥2,000"


@pytest.mark.parametrize(
    "keys",
    [
        {"currency": "€"},
        {"language": "German"},
        {"language": ""},
        {"country": "UK"},
        {"participation_fee": 3600},
        {"prolific_project": "My project"},
    ],
)
def test_a_wrong_value_is_refused_by_its_key(keys):
    with pytest.raises(ConfigError, match=f"{next(iter(keys))} cannot be"):
        Study.from_config(keys)


def test_a_fee_in_a_small_unit_may_be_large():
    assert Study(currency="KRW", participation_fee=5000).base_pay_cents(Ending.FINISHED) == 500_000
