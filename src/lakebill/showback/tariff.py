"""The plan and rates for a period. Each takes a pass over its queries, so it is remembered."""

from collections.abc import Callable

import duckdb
from pydantic import TypeAdapter

from lakebill import pricing
from lakebill.attribution.cache import cache_folder, code_digest, digest, evict, stamps, writing_to
from lakebill.files import replacing
from lakebill.ledger import Ledger, Selection
from lakebill.settings import Settings

_ANSWERS_KEPT = 200


def tariff(
    db: duckdb.DuckDBPyConnection,
    ledger: Ledger,
    settings: Settings,
    selection: Selection,
    plan: pricing.Plan | None,
) -> tuple[pricing.Plan, pricing.QueryCosts]:
    """`db` is the ledger's session for the selection."""
    queries = (ledger.condition(selection), stamps(ledger.files("queries", selection)))

    def remembered(question: object, answer: Callable[[], bytes]) -> bytes:
        inputs = digest(code_digest("pricing"), queries, question)
        path = cache_folder(ledger) / "showback" / f"tariff.{inputs}.txt"
        if not path.exists():
            content = answer()
            with writing_to(path.parent), replacing(path) as draft:
                draft.write_bytes(content)
            evict(path, _ANSWERS_KEPT)
        return path.read_bytes()

    def default_plan() -> bytes:
        return pricing.choose_plan(None, settings.cost_dir, db).name.encode()

    chosen = plan or pricing.load_plan(
        settings.plan or remembered("plan", default_plan).decode(), settings.cost_dir
    )
    form = TypeAdapter(pricing.QueryCosts)
    costs = remembered(chosen, lambda: form.dump_json(pricing.query_costs(db, chosen, selection)))
    return chosen, form.validate_json(costs)
