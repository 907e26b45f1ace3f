"""A month, priced two ways.

The same work is a scan bill on a per-byte engine, and an idle-hours bill on a cluster.
"""

from lakebill import pricing
from lakebill.lab import months
from lakebill.lab.bench import Lab
from lakebill.lab.months import ALWAYS_ON, PER_BYTE
from lakebill.terminal import print_table, say
from lakebill.units import format_money, format_share

NEEDS = (1, 2, 3)


def main(lab: Lab) -> None:
    per_byte = months.price(lab, "start", PER_BYTE, audit="before")
    always_on = months.price(lab, "start", ALWAYS_ON, audit="before")
    for bill in (per_byte, always_on):
        say()
        pricing.print_bill(bill)

    projected = months.project(lab, "start", audit="before")
    say(
        "\nThat multiplies the lab's bytes, and its files are small enough to be read whole. Grown "
        f"from column sizes\ninstead, the per-byte month is {projected.currency} "
        f"{format_money(projected.total)}, against the naive {format_money(per_byte.total)} "
        "(both modelled)."
    )

    focus_file = months.focus_file(lab, "start", PER_BYTE)
    say(f"\nThe FOCUS rows in {focus_file}, summed in DuckDB by sql/focus/by_product.sql:")
    print_table(
        ["data product (modelled)", per_byte.currency, "share"],
        (
            [product, format_money(cost), format_share(cost, per_byte.total)]
            for product, cost in months.cost_by_product(focus_file)
        ),
    )
