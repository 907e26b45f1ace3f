import pytest

from lakebill import showback
from lakebill.errors import LakebillError
from lakebill.ledger import Selection
from lakebill.sqltext import mask_emails
from tests.estate import GB, dbt, node

DAY = 86_400
ORDERS, DAYS = "lake.marts.orders", "lake.marts.days"


@pytest.fixture
def board(estate):
    estate.write("cost/bi/metabase-cards.csv", "id,name,views\n1,Revenue,12\n2,Churn,\n3,Churn,\n")
    estate.manifest(
        node("model.shop.orders", ["model.shop.staged"]),
        node("model.shop.staged"),
        node("test.shop.t", ["model.shop.orders"]),
        exposures=dict([node("exposure.shop.board", ["model.shop.orders"])]),
    )
    for day, gb in ((0, 50), (8, 3), (9, 5)):
        estate.query(
            f"-- Metabase:: dashboardID: 7 cardID: 1\nselect a from t where b = 'secret{day}'",
            at=day * DAY,
            gb=gb,
            reads={ORDERS: gb - 1, DAYS: 1},
            requests={ORDERS: gb},
            user_name="mira@example.com",
        )
    for card in (2, 3):
        estate.query(f"-- Metabase:: cardID: {card}\nselect 1", at=9 * DAY)
    estate.query(dbt("model.shop.staged"), at=9 * DAY, gb=20)
    estate.query(dbt("model.shop.orders"), at=9 * DAY, gb=10)
    estate.query("select 2 + 2", query_id="stray")
    return estate


def test_a_tiles_last_week_query_by_query(board):
    settings = board.settings()
    spend = showback.Spend(settings, showback.last_days(board.ledger, Selection(), 7))
    trace = showback.trace(spend, "revenue")

    assert (trace.name, trace.id, trace.views) == ("Revenue", "metabase:1", 12)
    assert str(trace.period) == "2026-10-08 00:00 to 2026-10-15 00:00 UTC"
    assert [(q.query_id, q.requests["GET"]) for q in trace.queries] == [("q0003", 5), ("q0002", 3)]
    for parts in (trace.queries, trace.days, trace.tables, trace.shapes):
        assert sum(part.cost for part in parts) == trace.total.cost > 0
    assert [(t.name, t.scanned_bytes) for t in trace.tables] == [(ORDERS, 6 * GB), (DAYS, 2 * GB)]
    assert [shape.sql for shape in trace.shapes] == ["select a from t where b = ?"]
    orders, staged = trace.lineage
    assert (orders.name, staged.name, staged.steps) == ("orders", "staged", 2)
    assert staged.cost == 2 * orders.cost


def test_any_row_of_top_can_be_traced_to_the_same_figures(board):
    spend = showback.Spend(board.settings())
    for key in ("dashboard", "model", "user", "table", "shape", "spender", "day"):
        row = showback.top(spend, key).rows[0]
        total = showback.trace(spend, row.name, key, limit=1).total
        assert (total.queries, total.cost, total.requests) == (row.queries, row.cost, row.requests)


def test_names_ids_and_masked_names_are_all_found(board):
    spend = showback.Spend(board.settings())
    expected = {
        "metabase:2": ("tile", 1),
        "7": ("dashboard", 3),
        "MIRA@example.com": ("user", 3),
        mask_emails("mira@example.com"): ("user", 3),
        "2026-10-14": ("day", 5),
        "stray": ("query", 1),
        "(unattributed)": ("status", 1),
    }
    traces = {name: showback.trace(spend, name) for name in expected}
    assert {name: (trace.kind, trace.total.queries) for name, trace in traces.items()} == expected
    lineage = showback.trace(spend, "orders").lineage
    assert [(n.direction, n.name) for n in lineage] == [
        ("upstream", "staged"),
        ("downstream", "board"),
    ]


def test_a_name_that_means_nothing_or_two_things_is_refused(board):
    spend = showback.Spend(board.settings())
    with pytest.raises(LakebillError, match="Did you mean 'Revenue'"):
        showback.trace(spend, "Revenu'e")
    with pytest.raises(LakebillError, match="Give one's id: metabase:2, metabase:3"):
        showback.trace(spend, "churn")
