"""Rules that read a query's labels. They are data, compiled into one SQL statement."""

from pathlib import Path
from typing import Literal

import duckdb
from pydantic import BaseModel, Field

from lakebill.errors import LakebillError
from lakebill.files import read_model
from lakebill.ledger.parquet import literal

BUILT_IN = Path(__file__).with_name("rules.toml")
MAX_RULES = 500

Carrier = Literal["comments", "tags", "client", "client_info", "user_name", "pool"]


class Rule(BaseModel, extra="forbid", frozen=True):
    name: str
    tool: str | None = None
    read: Carrier = "comments"
    when: str = ""
    url_encoded: bool = False
    node: str | None = None
    tile: str | None = None
    dashboard: str | None = None
    job: str | None = None
    execution: str | None = None
    team: str | None = None
    owner: str | None = None
    data_product: str | None = None
    environment: str | None = None
    task: str | None = None

    @property
    def patterns(self) -> dict[str, str]:
        return {field: getattr(self, field) for field in FIELDS if getattr(self, field)}


_OPTIONS = ("name", "tool", "read", "when", "url_encoded")
FIELDS = [name for name in Rule.model_fields if name not in _OPTIONS]


class RulesFile(BaseModel, extra="forbid"):
    rules: list[Rule] = Field(default=[], max_length=MAX_RULES)


def load_rules(db: duckdb.DuckDBPyConnection, own: Path | None) -> list[Rule]:
    """A project's own rules, checked, and then the built-in ones."""
    rules = read_model(own, RulesFile).rules if own else []
    for rule in rules:
        for field, pattern in {"when": rule.when, **rule.patterns}.items():
            if problem := _problem(db, pattern, needs_group=field != "when"):
                raise LakebillError(f"Fix {own}: in rule {rule.name!r}, {field} {problem}.")
    return rules + read_model(BUILT_IN, RulesFile).rules


def _problem(db: duckdb.DuckDBPyConnection, pattern: str, *, needs_group: bool) -> str | None:
    try:
        db.execute(f"SELECT regexp_matches('', {literal(pattern)})")
    except duckdb.Error as error:
        return f"is not an RE2 regular expression ({error})"
    try:
        if needs_group:
            db.execute(f"SELECT regexp_extract('', {literal(pattern)}, ['value'])")
    except duckdb.Error:
        return "needs brackets around the part that is its value, as in 'tile=(\\w+)'"
    return None


def labels_sql(rules: list[Rule], evidence: str) -> str:
    """For each row of the relation `evidence`: its evidence_id, each field, `tool` and `rule`."""
    found = ", ".join(f"{_found(rule)} AS rule_{index}" for index, rule in enumerate(rules))
    aliased = [(f"rule_{index}", rule) for index, rule in enumerate(rules)]
    fields = ", ".join(
        f"coalesce({', '.join(f'{alias}.{field}' for alias, r in aliased if field in r.patterns)})"
        f" AS {field}"
        for field in FIELDS
    )
    # The rule that is credited found the most telling field, or else merely knew the tool.
    credited = [
        f"CASE WHEN {alias}.{field} IS NOT NULL THEN {alias}.rule END"
        for field in FIELDS
        for alias, rule in aliased
        if field in rule.patterns
    ] + [f"{alias}.rule" for alias, rule in aliased if rule.tool]
    tools = ", ".join(f"{alias}.tool" for alias, rule in aliased if rule.tool)
    return f"""
        SELECT evidence_id, {fields}, coalesce({tools}) AS tool,
            coalesce({", ".join(credited)}) AS rule
        FROM (SELECT evidence_id, {found} FROM {evidence})"""


def _found(rule: Rule) -> str:
    """A struct of what the rule finds, or null where it does not apply."""
    values = {"rule": literal(rule.name), "tool": literal(rule.tool or "")}
    for field, pattern in rule.patterns.items():
        value = f"nullif(trim(regexp_extract({rule.read}, {literal(pattern)}, 1)), '')"
        if rule.url_encoded:
            value = f"coalesce(try(url_decode({value})), {value})"
        # Two tools can both have a dashboard 12.
        is_tools_id = rule.tool and field in ("tile", "dashboard", "execution")
        values[field] = f"{literal(f'{rule.tool}:')} || {value}" if is_tools_id else value
    struct = ", ".join(f"{field}: {value}" for field, value in values.items())
    return f"CASE WHEN regexp_matches({rule.read}, {literal(rule.when)}) THEN {{{struct}}} END"
