"""On Trino, a range is true, false or NULL for just the rows that the filter it replaces was."""

from datetime import UTC, date, datetime, time, timedelta
from random import Random

import pyarrow as pa
import pytest
from sqlglot import parse_one

from lakebill.advice.pruning.comparisons import comparison_of
from lakebill.advice.pruning.days import time_zone
from lakebill.advice.pruning.ranges import Spelling, as_range
from lakebill.connections.catalog import open_catalog
from lakebill.connections.trino import Trino
from lakebill.patching import NoSafePatchError

pytestmark = pytest.mark.stack

PREDICATES, BATCH = 120, 40  # for each session
KINDS = {"instant": "timestamptz", "wall": "timestamp", "day": "date"}
# Each zone's clock changes. Santiago skips a midnight, Havana repeats one, Lord Howe moves by half
# an hour, and Apia once skipped a whole day.
CHANGES = {
    "Europe/London": ["2026-03-29", "2026-10-25"],
    "America/Los_Angeles": ["2026-03-08", "2026-11-01"],
    "America/Santiago": ["2026-04-05", "2026-09-06"],
    "America/Havana": ["2026-03-08", "2026-11-01"],
    "Australia/Lord_Howe": ["2026-04-05", "2026-10-04"],
    "Pacific/Apia": ["2011-12-30"],
    "Asia/Kolkata": ["2026-10-01"],
    "+14:00": ["2024-02-29"],
    "UTC": ["2026-01-01", "2027-01-01", "1970-01-01"],
}
STEPS = [timedelta(microseconds=n) for n in (-501, -500, -1, 0, 1)] + [
    timedelta(minutes=n) for n in (-30, 30)
]


def edges_near(day):
    """The days around it, and the first days of its periods and of the next."""
    months = (12 * day.year + day.month - 1 + ahead for ahead in range(-2, 4))
    firsts = [date(month // 12, month % 12 + 1, 1) for month in months]
    mondays = [day + timedelta(7 * ahead - day.weekday()) for ahead in (0, 1)]
    new_years = [date(day.year + ahead, 1, 1) for ahead in (0, 1)]
    return {*(day + timedelta(days) for days in range(-2, 3)), *mondays, *firsts, *new_years}


@pytest.fixture(scope="module")
def moments(running_stack, schema):
    """On, and either side of, the midnights around each clock change; and NULL."""
    instants = sorted(
        datetime.combine(day, time(hour, fold=fold), zone).astimezone(UTC) + step
        for name, changes in CHANGES.items()
        for zone in (time_zone(name), UTC)
        for change in changes
        for day in edges_near(date.fromisoformat(change))
        for hour, fold in ((0, 0), (0, 1), (1, 1))
        for step in STEPS
    )
    instant = pa.array([*dict.fromkeys(instants), None], pa.timestamp("us", "UTC"))
    wall = instant.cast(pa.timestamp("us"))
    rows = pa.table({"instant": instant, "wall": wall, "day": wall.cast(pa.date32(), safe=False)})
    open_catalog(running_stack).create_table((schema, "moments"), rows.schema).append(rows)


def predicate(draw):
    """A filter, and the column that it wraps."""
    zone = draw.choice(list(CHANGES))
    column = draw.choice(["instant"] * 4 + ["wall", "day"])
    local = column
    if column == "instant":
        zoned = [f"instant at time zone '{zone}'", f"at_timezone(instant, '{zone}')"]
        local = draw.choice([*zoned, *zoned, column])
    unit = draw.choice(["day", "day", "week", "month", "quarter", "year"])

    def day():
        return date.fromisoformat(draw.choice(CHANGES[zone])) + timedelta(draw.randint(-1, 1))

    def a_date():
        literal = f"date '{day()}'"
        computed = [f"{literal} - interval '1' day", f"date_trunc('{unit}', {literal})"]
        return draw.choice([literal] * 4 + computed * 2 + ["cast(null as date)"])

    def a_moment():
        clock = draw.choice(["00:00:00", "00:00:00", "00:00:01", "12:00:00", "23:59:59"])
        suffix = f" {draw.choice([zone, 'UTC'])}" if column == "instant" else ""
        return f"timestamp '{day()} {clock if suffix in ('', ' UTC') else '12:00:00'}{suffix}'"

    operand, constant = draw.choice(
        [
            (f"date({local})", a_date),
            (f"date({local})", a_date),
            (f"cast({local} as date)", a_date),
            (f"date_trunc('{unit}', date({local}))", a_date),
            (f"date(date_trunc('{unit}', {local}))", a_date),
            (f"date_trunc('{unit}', {local})", a_date),
            (f"date_trunc('{unit}', {local})", a_moment),
            (local, a_moment),
            (f"year({local})", lambda: day().year),
            (f"extract(year from {local})", lambda: day().year),
            (f"cast(date({local}) as varchar)", lambda: f"'{day()}'"),
            (f"to_iso8601(date({local}))", lambda: f"'{day()}'"),
            (f"date_format({local}, '%Y-%m')", lambda: f"'{day():%Y-%m}'"),
            (f"format_datetime({local}, 'yyyy-MM-dd')", lambda: f"'{day()}'"),
        ]
    )
    operator, negation = draw.choice(["=", "<>", "<", "<=", ">", ">="]), draw.choice(["", "not "])
    forms = [
        f"{operand} {operator} {constant()}",
        f"{constant()} {operator} {operand}",
        f"{operand} {negation}between {constant()} and {constant()}",
        f"{operand} {negation}in ({constant()}, {constant()})",
    ]
    return draw.choice(forms), column


def rewrites(seed):
    draw, pairs = Random(seed), {}
    while len(pairs) < PREDICATES:
        text, column = predicate(draw)
        if test := comparison_of(parse_one(text, "trino")):
            try:
                ranged = as_range(test, test.operand, KINDS[column], column, Spelling())
            except NoSafePatchError:
                continue
            negation = draw.choice(["", "not "])
            pairs[f"{negation}({text})"] = f"{negation}{ranged}"
    return list(pairs.items())


@pytest.mark.parametrize("session_zone", ["UTC", "Europe/London", "Pacific/Auckland"])
def test_no_row_differs(running_stack, schema, moments, session_zone):
    trino = Trino(running_stack, schema=schema, time_zone=session_zone)
    pairs, differing, telling = rewrites(seed=session_zone), [], 0
    for batch in (pairs[at : at + BATCH] for at in range(0, len(pairs), BATCH)):
        befores, afters = (", ".join(side) for side in zip(*batch, strict=True))
        rows = trino.run(f"""
            SELECT at, count_if(was IS DISTINCT FROM now), count(DISTINCT was)
            FROM moments, UNNEST(ARRAY[{befores}], ARRAY[{afters}]) WITH ORDINALITY t (was, now, at)
            GROUP BY at""").rows
        assert len(rows) == len(batch)
        differing += [(*batch[at - 1], count) for at, count, _ in rows if count]
        telling += sum(answers == 2 for *_, answers in rows)
    assert not differing, "\n".join(map(str, differing))
    assert telling > len(pairs) / 2  # true of some rows, and false of others


@pytest.mark.parametrize(("day", "hours"), [("2026-10-25", 25), ("2026-03-29", 23)])
def test_a_day_on_which_the_clocks_change_has_its_own_length(running_stack, day, hours):
    test = comparison_of(parse_one(f"date(t at time zone 'Europe/London') = date '{day}'", "trino"))
    ranged = as_range(test, test.operand, "timestamptz", "t", Spelling())
    every_hour = (
        "SELECT from_unixtime(1767225600 + 3600 * n, 'UTC') t FROM UNNEST(sequence(0, 8760)) s (n)"
    )
    counted = Trino(running_stack).run(f"SELECT count(*) FROM ({every_hour}) WHERE {ranged}")
    assert counted.rows == [(hours,)]
