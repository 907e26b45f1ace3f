"""Whose each query is: its dbt node, tile or job, and its team, owner and data product."""

from typing import TYPE_CHECKING

import duckdb

from lakebill.attribution.attributor import Attributor
from lakebill.attribution.sources import Sources
from lakebill.ledger import Ledger, Selection

if TYPE_CHECKING:
    from lakebill.settings import Settings

__all__ = ["BY_SPENDER", "Attributor", "Sources", "attach"]

# After `attach`, the queries as pricing takes them.
BY_SPENDER = """
    SELECT *, {
        name: coalesce(name, if(status = 'attributed', 'claimed by an owner', status)),
        team: team, owner: owner, data_product: data_product
    } AS spender
    FROM attributed"""


def attach(
    db: duckdb.DuckDBPyConnection,
    ledger: Ledger,
    settings: "Settings",
    selection: Selection | None = None,
) -> None:
    """Add the view `attributed` to a `ledger.connect(selection)` session.

    It is `queries` with more columns, in which e-mail addresses are masked: status, how, tool,
    kind, name, model, test, environment, tile, dashboard, job, team, owner, data_product, shape_id.
    """
    attributor = Attributor(db, ledger, Sources.of(settings))
    attributor.attribute("queries", attributor.days_of(selection or Selection()))
    attributor.mask_names()
