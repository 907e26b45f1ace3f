"""The drill's lean week with made-up bytes, for tests that need no server."""

from pathlib import Path

from lakebill.files import read_model
from lakebill.lab.week.estate import Estate, Statement
from lakebill.lab.week.schedule import Schedule, Tiles

CHAPTER = Path(__file__).parents[3] / "chapters/16_seven_patterns"
# Days of each table that a statement reads.
DAYS_READ = {
    ("model", "store_days"): {"sales_lines": 10},
    ("model", "product_sales"): {"sales_lines": 7, "products": 0},
    ("model", "web_visits"): {"web_events": 38},
    ("model", "weekly_funnel"): {"web_visits": 3},
    ("derived", "empty_shelves"): {"stock_counts": 8},
    ("derived", "refund_days"): {"refunds": 1},
    ("derived", "basket_sizes"): {"sales_lines": 56},
    ("tile", "store_takings"): {"store_days": 0},
    ("tile", "stock_gaps"): {"empty_shelves": 0},
    ("tile", "weekly_revenue"): {"sales_lines": 10},
    ("tile", "best_sellers"): {"product_sales": 0},
    ("tile", "conversion"): {"web_events": 19},
    ("tile", "funnel_trend"): {"weekly_funnel": 0},
    ("tile", "refund_watch"): {"refund_days": 0},
    ("tile", "wallet_standup"): {"sales_lines": 14},
    ("tile", "discount_launch"): {"sales_lines": 14},
}


def lean_estate(bytes_a_day=1, reads=None, **timers):
    """`timers` replace lines of the schedule, by its section."""
    schedule = read_model(CHAPTER / "solution/schedule.toml", Schedule).model_dump()
    return Estate(
        statements=[
            Statement(
                kind=kind,
                name=name,
                query_id=name,
                scanned_bytes=sum(days.values()) * bytes_a_day,
                reads=(reads or {}).get(name, days),
            )
            for (kind, name), days in DAYS_READ.items()
        ],
        schedule=Schedule(**{key: own | timers.get(key, {}) for key, own in schedule.items()}),
        tiles=read_model(CHAPTER / "starter/tiles.toml", Tiles).root,
    )
