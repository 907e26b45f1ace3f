"""Viewers see the same rows, as fresh, and each of the seven patterns is gone."""

from collections.abc import Iterator

from lakebill import pricing, showback
from lakebill.lab.course import Desk
from lakebill.lab.week import conditions, measuring
from lakebill.lab.week.books import Books, assumed_scale
from lakebill.lab.week.conditions import require_none
from lakebill.lab.week.estate import Estate
from lakebill.units import format_bytes, format_money, parse_duration

CFO_TILE = "weekly_revenue"


def main(desk: Desk) -> None:
    before = measuring.kept(desk.starter)
    after = measuring.measure(desk.attempt, before.tiles)
    books = Books(desk.attempt)
    for name, week in (("before", before), ("after", after)):
        books.add(name, week.arrivals(assumed_scale(desk.lab)))

    conditions.require_viewers_served(desk, before, after)
    require_none(desk, "the CFO's tile can be traced", untraced(desk, books, before))
    require_none(desk, "no tile is refreshed for nobody", needless_refreshes(after))

    revenue_bytes = [week.tile(CFO_TILE).scanned_bytes for week in (before, after)]
    desk.require_fewer(
        "weekly_revenue reads two weeks at most", *revenue_bytes, times=desk.retailer.days / 14
    )
    product_bytes = [week.bytes_read_from("products") for week in (before, after)]
    desk.require_fewer("the join leaves unused columns unread", *product_bytes, times=5)

    require_none(desk, "every table that is built is read", unread_tables(after))
    require_none(desk, "no source syncs far more often than needed", hasty_syncs(after))
    plan = pricing.load_plan("next-year", books.settings.cost_dir)
    next_year = conditions.require_cheapest_plan(desk, books, "after", plan)
    conditions.require_cut(desk, books, "the bill is at most half of the first", to_share=0.5)

    for name, (first, last) in {"revenue": revenue_bytes, "products": product_bytes}.items():
        desk.figure(f"{name}_before", format_bytes(first))
        desk.figure(f"{name}_after", format_bytes(last))
    desk.figure("next_year", format_money(next_year.cost))


def untraced(desk: Desk, books: Books, week: Estate) -> Iterator[str]:
    rows = showback.top(books.spend("before"), by="tile").rows
    own = [row for row in rows if row.name.rpartition(":")[2] == CFO_TILE]
    if [row.queries for row in own] == [len(week.tiles[CFO_TILE].views())]:
        desk.figure("cfo_queries", f"{own[0].queries:,}", tolerance=0)
        desk.figure("cfo_cost", format_money(own[0].cost))
    else:
        yield f"No rule in cost/rules.toml gives {CFO_TILE}'s queries, and no others, its name."


def needless_refreshes(week: Estate) -> Iterator[str]:
    for name in sorted(week.schedule.refreshes.keys() - week.opened.keys()):
        yield f"{name} runs every {week.schedule.refreshes[name]}, and nobody opens it."


def unread_tables(week: Estate) -> Iterator[str]:
    read = {table for tile in week.opened for table in week.upstream(tile)}
    for statement in week.statements:
        if statement.kind != "tile" and statement.name not in read:
            yield f"{statement.name} feeds no tile that anyone opens."


def hasty_syncs(week: Estate) -> Iterator[str]:
    for source, interval in week.schedule.syncs.items():
        needs = [tile.needs[source] for tile in week.opened.values() if source in tile.needs]
        need = min(needs, key=parse_duration, default="1w")
        if parse_duration(interval) * 2 < parse_duration(need):
            yield f"{source} syncs every {interval}, and data {need} old would do for everyone."
