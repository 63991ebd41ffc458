import pytest

from studypress.model import formats


@pytest.mark.parametrize(
    ("value", "unit", "digits", "quantity", "shown"),
    [
        (0.35, "proportion", None, "level", "35.0%"),
        (-0.035, "proportion", None, "difference", "−3.5 points"),
        (0.35, "proportion", 0, "level", "35%"),
        (-26.04, "USD", 2, "percent", "−26.0%"),
        (0.587, "USD", 0, "correlation", "+0.59"),
        (-0.5, "$", 2, "difference", "−$0.50"),
        (1234567.0, "tokens", None, "level", "1,234,567 tokens"),
        (12.0, "tokens", 2, "count", "12"),
        (8.3319, "×", None, "level", "8.33×"),
        (0.00012345, None, None, "difference", "+0.000123"),
        (0.0061, None, 1, "difference", "+0.01"),
        (-0.003, None, 2, "difference", "−0.003"),
        (-1e-17, None, 2, "difference", "0.00"),
        (1e-17, None, None, "difference", "0"),
    ],
)
def test_amounts(value, unit, digits, quantity, shown):
    metric = {"column": "x", "label": "X", "unit": unit, "digits": digits, "better": None}
    assert formats.amount(value, metric, quantity) == shown


@pytest.mark.parametrize(
    ("value", "unit", "quantity", "shown"),
    [
        (851_234, "tokens", "level", "851k tokens"),
        (6_200_000, None, "level", "6.2M"),
        (100_000, None, "level", "100k"),
        (999_600, None, "level", "1M"),
        (999, None, "level", "999.00"),
        (-1_234_000_000, "$", "difference", "−$1.23B"),
    ],
)
def test_compact_amounts(value, unit, quantity, shown):
    metric = {"column": "x", "label": "X", "unit": unit, "digits": 2, "better": None}
    assert formats.amount(value, metric, quantity, compact=True) == shown


def test_a_sample_of_one_is_singular():
    assert formats.sample_text([1, 1], "units (topics)") == "n = 1 unit (topics)"
    assert formats.sample_text([1200, 1], "runs") == "n = 1 to 1,200 runs"
