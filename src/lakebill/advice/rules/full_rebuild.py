"""A table that is built from all history on every run, though only its last days can change."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sqlglot import exp

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Cut, Draft
from lakebill.advice.pruning.days import Later, start_of
from lakebill.advice.pruning.grains import TIME_KINDS, grain_of
from lakebill.advice.pruning.lineage import Lineage, Origin, dedupe_keys, own
from lakebill.advice.pruning.merging import once_each
from lakebill.advice.pruning.queries import Queries, Query
from lakebill.advice.pruning.savings import Days, cuts_from_metadata, is_read_whole, saving_evidence
from lakebill.advice.pruning.timelines import Timelines
from lakebill.advice.pruning.windows import LEAST_RUNS_A_MONTH, Window, window_of
from lakebill.advice.shapes import Shape
from lakebill.advice.sources import by_hand, prove_patch, template_of
from lakebill.patching import NoSafePatchError, Patch, SqlTemplate, set_config
from lakebill.sqltext.trees import CLOCKS, column_sql

_STEADY_JINJA = ("ref", "source", "config")


@once_each
def full_rebuild(estate: Estate) -> Iterator[Draft]:
    queries, timelines = estate.shared(Queries), estate.shared(Timelines)
    for query in queries.costliest(partial(_is_rebuild, estate)):
        shape, options = query.shape, []
        for name, origins in time_columns(query.lineage, timelines.of).items():
            whole = (o for o in origins if is_read_whole(estate, shape, o.table))
            if lines := list(filter(None, (timelines.find(o.table, o.column) for o in whole))):
                window = max((window_of(estate, shape, one) for one in lines), key=lambda w: w.days)
                if any(_calendar(origin) not in (None, "UTC") for origin in origins):
                    window = replace(window, margins={**window.margins, "its time zone": 1})
                cuts = cuts_from_metadata(estate, query, (Days(o, window.start) for o in origins))
                options.append((cuts, name, origins, window))
        best = max(options, key=lambda one: sum(cut.saved_bytes for cut in one[0]), default=None)
        if best and best[0]:
            yield _drafted(estate, query, *best)


def time_columns(lineage: Lineage, has_history: Callable[[str], object]) -> dict[str, list[Origin]]:
    """The results whose rows for a day are made from that day's stored rows, and from look-ups."""
    tree = lineage.tree
    if tree.find(*CLOCKS, exp.Rand, exp.Uuid):  # its old rows change from run to run
        return {}
    # A history that the day does not narrow, such as refunds joined to sales, changes old days.
    histories = {id(t) for t in tree.find_all(exp.Table) if has_history(t.meta.get("table", ""))}
    columns = {name: lineage.outputs(tree, name) for name in lineage.names(tree)}
    return {
        name: origins
        for name, origins in columns.items()
        if origins
        and all(map(_is_a_time_of_each_row, origins))
        and histories <= {id(origin.scan) for origin in origins}
    }


def made_incremental(model: SqlTemplate, name: str, origins: list[Origin], window: Window) -> Patch:
    select = model.tree
    if not isinstance(select, exp.Select) or any(own(select, exp.Window)):
        raise NoSafePatchError("the filter belongs in more than one place of its SQL")
    if any(tag.kind == "{" and tag.word not in _STEADY_JINJA for tag in model.tags):
        raise NoSafePatchError("a value from its Jinja, such as a run date, could change old rows")
    if any(origin.is_plain and origin.kind != "date" for origin in origins):
        raise NoSafePatchError(f"{name} is an instant, and a row whose time moved would double")
    items = [item.unalias() for item in select.selects if item.output_name.lower() == name]
    column = column_sql(name)
    options = {
        "materialized": '"incremental"',
        "incremental_strategy": '"delete+insert"',
        "unique_key": json.dumps(column),
        "incremental_predicates": f"[{window.in_config(column)}]",
        "on_schema_change": '"fail"',  # by default, dbt would silently leave out a new column
    }
    if all(origin.is_plain for origin in origins):
        condition = window.condition(model.text_of(items[0]) if items else column)
    else:
        condition = _from_midnight(model, items, origins, window)
    recent = model.add_filter(select, condition, only_if="is_incremental()")
    return Patch.of(*set_config(model, options), *recent)


def _from_midnight(
    model: SqlTemplate, items: list[exp.Expr], origins: list[Origin], window: Window
) -> str:
    """For a result such as date(taken_at): a range of the instant, since only that prunes."""
    [origin, *others], site = origins, origins[0].site
    is_in_reach = site and site.parent_select is site.root().unnest() and not others
    if not (is_in_reach and items and (instant := items[0].find(exp.Column))):
        raise NoSafePatchError(f"its last SELECT cannot name {origin.column}")
    grain = grain_of(items[0], origin.kind)
    midnight = start_of(Later(window.first_day()), origin.kind, grain, model.keyword)
    return f"{model.text_of(instant)} >= {midnight}"


def _is_rebuild(estate: Estate, shape: Shape) -> bool:
    """An incremental model's own temporary table, or its full refresh, is not one."""
    node = estate.node_of(shape)
    writers = estate.writers.get(shape.output_table or "", ())
    return (
        shape.statement_type == "create_table_as"
        and shape.kind in ("model", "job")
        and shape.runs_per_month >= LEAST_RUNS_A_MONTH
        and not any(other.statement_type in ("merge", "insert") for other in writers)
        and (not node or node.materialized == "table")
    )


def _is_a_time_of_each_row(origin: Origin) -> bool:
    node: exp.Expr | None = origin.scan
    while node:
        sides = {join.side for join in node.args.get("joins") or ()}
        if (isinstance(node, exp.Join) and node.side) or sides & {"RIGHT", "FULL"}:
            return False  # an outer join makes rows that have none
        node = node.parent
    if origin.is_plain:
        return origin.kind in TIME_KINDS and bool(not origin.barrier or dedupe_keys(origin.barrier))
    with suppress(NoSafePatchError):
        grain = grain_of(origin.value, origin.kind)
        return (grain.form, grain.unit) == ("date", "day") and not origin.barrier
    return False


def _calendar(origin: Origin) -> str | None:
    return grain_of(origin.value, origin.kind).zone


def _drafted(
    estate: Estate, query: Query, cuts: list[Cut], name: str, origins: list[Origin], window: Window
) -> Draft:
    shape, node, column = query.shape, estate.node_of(query.shape), column_sql(name)
    keys = ", ".join(key for origin in origins for key in dedupe_keys(origin.barrier))
    draft = Draft(
        subject=shape.subject,
        summary=f"Each run rebuilds all history, though only {window.length} can change.",
        evidence=[*saving_evidence(cuts), *window.evidence],
        steps=[
            f"On each run, select only `{window.condition(column)}`"
            + (f", before the rows of each {keys} are numbered." if keys else "."),
            f"Merge those rows on {keys}, and match only the same days of the target."
            if keys
            else f"Delete the table's rows for those values of {column}, and insert the new ones.",
            "Rebuild it in full once a week, after a longer outage, and when its columns change.",
        ],
        gives_up=f"Until a full rebuild, rows whose {name} is NULL or over {window.length} old "
        "stay as they are, whatever changes in their sources or in what they are joined to. "
        "So does a day that loses all its rows.",
        effects=cuts,
    )
    try:
        if keys:
            raise NoSafePatchError(f"only your data can say that each {keys} keeps its {name}")
        if not node:
            raise NoSafePatchError("no dbt manifest describes it")
        window.require_lateness()
        window.require_clock()
        patch = made_incremental(template_of(estate, shape), name, origins, window)
    except NoSafePatchError as reason:
        return replace(draft, steps=[*draft.steps, by_hand(reason)])
    return replace(draft, patch=patch, prove=partial(prove_patch, estate, node, patch))
