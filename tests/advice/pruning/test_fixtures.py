"""Each rule's reading of SQL, case by case. A case is `# title`, SQL, `=>`, and the outcome."""

from datetime import date
from pathlib import Path

import pytest

from lakebill.advice.pruning.filters import filtered_columns, filters_of
from lakebill.advice.pruning.lineage import Lineage, TooDeepError
from lakebill.advice.pruning.narrowing import Narrowing, NeedsHistoryError
from lakebill.advice.pruning.timelines import Timeline
from lakebill.advice.pruning.windows import Clock, Window
from lakebill.advice.rules.blocked_filter import blocked_in
from lakebill.advice.rules.full_rebuild import made_incremental, time_columns
from lakebill.advice.rules.no_partition_filter import watermarks_in
from lakebill.advice.rules.unbounded_merge import bounded, bounded_columns, matches_by_key
from lakebill.advice.rules.unbounded_test import narrowed
from lakebill.patching import NoSafePatchError, Patch, SqlTemplate, TextFile

COLUMNS = {
    "id": "long",
    "shop": "int",
    "amount": "long",
    "at_utc": "timestamptz",
    "wall": "timestamp",
    "day": "date",
    "day_text": "string",
}
LOCAL_DAY = "date(at_timezone(at_utc, 'Europe/London')) as local_day"
SHOP = {
    "events": COLUMNS,
    "copied_events": COLUMNS,
    "returns": COLUMNS,
    "shops": {"shop": "int"},
    "local_events": f"select shop, at_utc as instant, {LOCAL_DAY} from events",
    "daily_events": f"select {LOCAL_DAY}, count(*) as n from events group by 1",
    "latest_events": "select * from (select *, row_number() over (partition by id order by wall) "
    "as n from events) where n = 1",
    "circular": "select * from circular",
}
TODAY = date(2026, 10, 28)
WINDOW = Window(
    Timeline("lake.shop.events", "day", True, [], [], 0),
    None,
    {"late rows": 4},
    Clock(TODAY),
    TODAY,
)


def define(name):
    definition = SHOP.get(name.removeprefix("lake.shop."))
    return SqlTemplate.of_text(definition) if isinstance(definition, str) else definition


def written(sql):
    return SqlTemplate(TextFile(Path("case.sql"), sql))


def lineage_of(sql):
    return Lineage(written(sql), "lake.shop", define)


def text_after(edits):
    return "".join(Patch.of(*edits).texts.values())


def wrapped_filter(lineage):
    wrapped = [one for one in filters_of(lineage) if not one.origin.is_plain]
    return text_after(edit for one in wrapped for edit in one.edits(lineage.query))


def blocked_filter(lineage):
    return "".join(f"{one.origin.table}: {moved}" for one, moved in blocked_in(lineage))


def no_partition_filter(lineage):
    if {("lake.shop.events", "day"), ("lake.shop.events", "at_utc")} & filtered_columns(lineage):
        return ""
    return "".join(f"watermark of {o.column}" for o in watermarks_in(lineage)) or "unfiltered"


def unbounded_merge(lineage):
    tree = lineage.query.tree
    is_unbounded = matches_by_key(tree) and "day" not in bounded_columns(tree)
    return text_after(bounded(lineage.query, WINDOW).edits) if is_unbounded else ""


def full_rebuild(lineage):
    names = time_columns(lineage, lambda table: not table.endswith("shops"))
    patches = (made_incremental(lineage.query, *pair, WINDOW) for pair in names.items())
    return "".join(text_after(patch.edits) for patch in patches)


def unbounded_test(lineage):
    def roots(origin):
        return {(origin.table.replace("copied_", ""), origin.column)}

    try:
        sources = Narrowing(lineage, "day", {"id"}, roots).sources(lineage.tree)
    except NeedsHistoryError:
        return ""
    return text_after(narrowed(lineage.query, lineage, sources, "day", "RECENT({})".format).edits)


def cases():
    for path in sorted(Path(__file__).with_name("fixtures").glob("*.sql")):
        for case in f"\n{path.read_text()}".split("\n# ")[1:]:
            title, _, pair = case.partition("\n")
            sql, outcome = pair.split("\n=>")
            yield pytest.param(path.stem, sql, outcome.strip(), id=f"{path.stem}: {title}")


@pytest.mark.parametrize(("rule", "sql", "outcome"), list(cases()))
def test_case(rule, sql, outcome):
    read = globals()[rule]
    if outcome.startswith("refused: "):
        with pytest.raises(NoSafePatchError, match=outcome.removeprefix("refused: ")):
            read(lineage_of(sql))
    else:
        assert (read(lineage_of(sql)) or "nothing") == outcome


@pytest.mark.parametrize("zone", ["{{ zone }}", "Asia/Tokyo"])
def test_the_zone_of_one_run_is_not_written_into_a_file_that_has_another(zone):
    sql = "select * from events where date(at_utc at time zone '%s') = date '2026-10-25'"
    [ran] = filters_of(lineage_of(sql % "Europe/London"))
    with pytest.raises(NoSafePatchError):
        ran.edits(written(sql % zone))


DOUBLING = "with c0 as (select 1), " + ", ".join(
    f"c{n + 1} as (select * from c{n} a, c{n} b)" for n in range(40)
)


@pytest.mark.parametrize("sql", ["select * from circular", f"{DOUBLING} select * from c40"])
def test_a_query_that_never_stops_unfolding_is_given_up(sql):
    with pytest.raises(TooDeepError):
        lineage_of(sql)
