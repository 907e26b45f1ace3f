"""Finding plans, and laying each over the one that it extends."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb
from pydantic import ValidationError

from lakebill.errors import LakebillError
from lakebill.files import describe_invalid, read_toml
from lakebill.pricing.plan import Plan

_PACKAGED = Path(__file__).parents[1] / "template"  # a wheel's copy of the checkout's folders
BUILT_IN = (_PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[3]) / "cost" / "plans"

DEFAULT_PLAN = "athena"

Table = dict[str, Any]


def load_plan(
    name: str | None, cost_dir: Path = Path("cost"), overrides: Mapping[str, Any] | None = None
) -> Plan:
    """A plan by name or file, or the default. Overrides have dotted keys: `compute.workers`."""
    name, folders = name or DEFAULT_PLAN, _folders(cost_dir)
    path = Path(name) if name.endswith(".toml") else _find(name, folders)
    table = _read(path, folders)
    for key, value in (overrides or {}).items():
        for part in reversed(key.split(".")):
            value = {part: value}
        table = _laid_over(table, value, folders)
    try:
        return Plan.model_validate(table | {"name": path.stem})
    except ValidationError as error:
        culprit = f"what was set on the plan {path.stem}" if overrides else path
        raise LakebillError(f"Fix {culprit}: {describe_invalid(error)}.") from error


def choose_plan(
    name: str | None,
    cost_dir: Path,
    db: duckdb.DuckDBPyConnection,
    overrides: Mapping[str, Any] | None = None,
) -> Plan:
    """The named plan, or else the per-byte plan of the engine that ran most of `queries`."""
    if name is None:
        [(share,)] = db.sql("SELECT favg((source = 'bigquery')::INT) FROM queries").fetchall()
        name = "bigquery-on-demand" if share and share > 0.5 else DEFAULT_PLAN
    return load_plan(name, cost_dir, overrides)


def load_comparable_plans(
    names: Sequence[str], cost_dir: Path, default: str | None, overrides: Mapping[str, Any]
) -> list[Plan]:
    """The named plans, or else all that bill in the default plan's currency."""
    plans = [
        load_plan(n, cost_dir, overrides) for n in dict.fromkeys(names or plan_names(cost_dir))
    ]
    if not names:
        currency = load_plan(default, cost_dir, overrides).currency
        return [plan for plan in plans if plan.currency == currency]
    if len(currencies := sorted({plan.currency for plan in plans})) > 1:
        raise LakebillError(
            f"These plans bill in {' and '.join(currencies)}. Choose plans of one currency."
        )
    return plans


def plan_names(cost_dir: Path) -> list[str]:
    return _names(_folders(cost_dir))


def _folders(cost_dir: Path) -> list[Path]:
    return [cost_dir / "plans", BUILT_IN]


def _names(folders: Sequence[Path]) -> list[str]:
    return sorted({path.stem for folder in folders for path in folder.glob("*.toml")})


def _find(name: str, folders: Sequence[Path], extended_by: Sequence[Path] = ()) -> Path:
    """Passing over the files that extend it lets a user's `athena` extend the built-in one."""
    found = [path.resolve() for f in folders if (path := f / f"{name}.toml").is_file()]
    if not found:
        raise LakebillError(
            f"There is no {name}.toml in {folders[0]}, and none is built in. "
            f"Choose from {', '.join(_names(folders))}."
        )
    for path in found:
        if path not in extended_by:
            return path
    raise LakebillError(f"{found[0]} ends up extending itself. Change one `extends`.")


def _read(path: Path, folders: Sequence[Path], extended_by: Sequence[Path] = ()) -> Table:
    table = read_toml(path)
    base = {}
    if parent := table.pop("extends", None):
        chain = [*extended_by, path.resolve()]
        base = _read(_find(parent, folders, chain), folders, chain)
    return _laid_over(base, table, folders)


def _laid_over(base: Table, changes: Table, folders: Sequence[Path]) -> Table:
    """`store = "NAME"` swaps the whole store for that file's. All else merges key by key."""
    if isinstance(name := changes.get("store"), str):
        stores = [folder / "stores" for folder in folders]
        return _merged(base, changes) | {"store": _read(_find(name, stores), stores)}
    return _merged(base, changes)


def _merged(base: Table, changes: Table) -> Table:
    both = (key for key, value in changes.items() if type(value) is type(base.get(key)) is dict)
    return base | changes | {key: _merged(base[key], changes[key]) for key in both}
