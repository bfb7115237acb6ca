from datetime import UTC, datetime

import pytest

from orbi.memory.periods import period_in

NOW = datetime(2031, 3, 4, 9, 30, tzinfo=UTC)  # a Tuesday


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("What did I say Yesterday?", "2031-03-03", "2031-03-04"),
        ("the day before yesterday", "2031-03-02", "2031-03-03"),
        ("last March", "2030-03-01", "2030-04-01"),
        ("in March", "2031-03-01", "2031-04-01"),
        ("last December", "2030-12-01", "2031-01-01"),
        ("in May, 2023", "2023-05-01", "2023-06-01"),
        ("on the 8th of May", "2030-05-08", "2030-05-09"),
        ("on May 8, 2023", "2023-05-08", "2023-05-09"),
        ("last week", "2031-02-24", "2031-03-03"),
        ("last year", "2030-01-01", "2031-01-01"),
        ("three days ago", "2031-03-01", "2031-03-02"),
        ("last Tuesday", "2031-02-25", "2031-02-26"),
        ("last night", "2031-03-03 18:00", "2031-03-04 06:00"),
        ("the last hour", "2031-03-04 08:30", "2031-03-04 09:30:01"),
        ("the past 10 minutes", "2031-03-04 09:20", "2031-03-04 09:30:01"),
    ],
)
def test_a_period_is_understood(words, start, end):
    period = period_in(words, NOW)
    times = [datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp() for time in (start, end)]
    assert [period.start, period.end] == times


@pytest.mark.parametrize("words", ["I may march on.", "at last", "the 31st of February"])
def test_other_words_name_none(words):
    assert period_in(words, NOW) is None
