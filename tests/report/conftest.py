import pytest

from lakebill import report
from tests.estate import NOON, dbt, estate, node  # noqa: F401

DAY = 86_400
MARKUP = "</pre></title></svg><img src=x onerror=alert(1)>"


@pytest.fixture
def shop(estate):  # noqa: F811
    """Three days of USD 5 for a tile, 2.50 for a model, 0.50 for its test and 2 for nobody."""
    for at in (0, DAY, 2 * DAY):
        estate.tile(
            "weekly", "select a from t where card = '4111-1111' and n = 987654", at=at, gb=1_000
        )
        estate.query(dbt("model.shop.orders"), at=at + 60, gb=500)
        estate.query(dbt("test.shop.unique_orders_id.0a"), at=at + 120, gb=100)
        estate.query(f'select "{MARKUP}" from {"long_" * 80}', at=at + 180, gb=400)
    estate.query(tags=[f"tile=={MARKUP}", "team=mira@example.com"], gb=0)
    estate.write(
        "cost/owners.toml",
        '[[owners]]\nteam = "finance"\ntiles = ["weekly"]\n'
        '[[owners]]\nteam = "data"\nmodels = ["*"]',
    )
    estate.manifest(
        node("seed.shop.sales", name=MARKUP),
        node("model.shop.orders", ["seed.shop.sales"]),
        node("test.shop.unique_orders_id.0a", ["model.shop.orders"]),
    )
    audit = {
        "audit_id": "a",
        "audited_at": NOON,
        "prefix": "s3://lake",
        "namespace": "",
        "table_name": "",
    }
    estate.ledger.add(
        "storage",
        [
            audit | {"class": name, "tier": "STANDARD", "objects": 1, "size_bytes": gib * 2**30}
            for name, gib in (("current", 310), ("orphan", 620))
        ],
    )
    return estate


@pytest.fixture
def page_of(tmp_path):
    def write(built):
        report.write_page(built, tmp_path / "report.html")
        return (tmp_path / "report.html").read_text()

    return write
