"""The month again, from a whole optimised day.

The weekly full run and the aggregate's refresh are on the bill: a fix is charged what it costs.
"""

from lakebill import pricing, storage
from lakebill.lab import months, pipeline, show, tiles
from lakebill.lab.bench import Lab
from lakebill.lab.claims import claim
from lakebill.lab.months import ALWAYS_ON, PER_BYTE
from lakebill.lab.states import OPTIMISED, START
from lakebill.terminal import print_table, say
from lakebill.units import format_money, format_share

NEEDS = (4, 5, 6, 7)
SCENARIOS = {
    "start": "at the start",
    "pruned": "+ tile pruned",
    "aggregated": "+ tile aggregated",
    "windowed": "+ reports, merges and tests windowed",
    "optimised": "+ storage swept",
}


def main(lab: Lab) -> None:
    live_an_optimised_day(lab)

    per_byte, always_on = (
        {
            name: months.price(lab, name, plan, audit="after" if name == "optimised" else "before")
            for name in SCENARIOS
        }
        for plan in (PER_BYTE, ALWAYS_ON)
    )
    before, after = per_byte["start"], per_byte["optimised"]
    lab.notebook.month = {"before": before.total, "after": after.total}

    say()
    pricing.print_bill(after)
    show.optimisations(lab.notebook.optimisations.values())
    say(f"\nFOCUS rows for each line below: {months.focus_folder(lab)}/\n")
    print_table(
        [f"a month in {after.currency} (modelled)", "per byte", "of start", "always on", "busy"],
        (
            [
                label,
                format_money(per_byte[name].total),
                format_share(per_byte[name].total, before.total),
                format_money(always_on[name].total),
                format_share(always_on[name].busy_share),
            ]
            for name, label in SCENARIOS.items()
        ),
    )
    say(
        f"\nPer byte, the month goes from {after.currency} {format_money(before.total)} to "
        f"{format_money(after.total)}. An always-on cluster gets idler, not cheaper."
    )
    grown_before = months.project(lab, "start", audit="before").total
    grown_after = months.project(lab, "optimised", audit="after").total
    say(
        "With bytes grown from column sizes, and not just multiplied, it goes from "
        f"{format_money(grown_before)} to {format_money(grown_after)}."
    )


def live_an_optimised_day(lab: Lab) -> None:
    pipeline.run_day(lab, OPTIMISED)
    meters = {phase: lab.meters(f"optimised/daily/{phase}") for phase in pipeline.DAILY_PHASES}
    for tile in OPTIMISED.sql_names("tiles"):
        view = tiles.view(lab, OPTIMISED, tile)
        meters[f"one view of {tile}"] = view.meters
        as_before = lab.trino(START.schema).run(START.sql(f"tiles/{tile}")).rows
        claim(view.rows == as_before != [], f"{tile} shows what it did at the start")
    show.meters("optimised day", meters)
    lab.notebook.audits["after"] = storage.audit(lab.settings).id
