"""Table properties that would put a scratch table's files among another's, for DROP to delete."""

from typing import Any

PLACEMENTS = ("location", "data_location", "external_location", "extra_properties")


def forget_placement(node: Any) -> None:
    """`node` is one of dbt's own manifest."""
    if properties := node.config.get("properties"):
        kept = {key: value for key, value in properties.items() if key.lower() not in PLACEMENTS}
        node.config["properties"] = kept or None
    if node.config.get("storage_uri"):  # dbt-trino's other way to write `location`
        node.config["storage_uri"] = None
