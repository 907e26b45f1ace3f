"""A function, cast or time zone around a column, which keeps its filter from skipping files."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from lakebill import prove
from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft
from lakebill.advice.pruning.filters import Filter, filters_of, with_conditions
from lakebill.advice.pruning.merging import once_each
from lakebill.advice.pruning.queries import (
    Queries,
    Query,
    is_notable,
    is_read_whole,
    saving_evidence,
)
from lakebill.advice.pruning.timelines import Timelines
from lakebill.advice.sources import by_hand, template_of, template_of_node
from lakebill.patching import NoSafePatchError, Patch, SqlTemplate


@once_each
def wrapped_filter(estate: Estate) -> Iterator[Draft]:
    timelines = estate.shared(Timelines)
    for query in estate.shared(Queries).costliest():
        ranged, rangeless = [], []
        for one in filters_of(query.lineage):
            if one.origin.is_plain or one.origin.barrier:
                continue
            try:
                if one.stored_range and timelines.find(one.origin.table, one.origin.column):
                    ranged.append(one)
            except NoSafePatchError as reason:
                rangeless.append((one, reason))
        if draft := _rewritten(estate, query, ranged):
            yield draft
        else:
            yield from _flagged(estate, query, rangeless)


def rewritten_sql(query: Query, filters: list[Filter]) -> str | None:
    """The query's own text if the filters can be changed in it, else with its views written out."""
    text = query.lineage.query
    try:
        if all(one.written.relation is None for one in filters):
            return Patch.of(*(e for one in filters for e in one.edits(text))).texts[text.file]
    except NoSafePatchError:
        pass
    moved = [(one.origin.scan, one.stored_range) for one in filters if one.is_movable]
    return with_conditions(query.lineage, moved) if moved else None


def _rewritten(estate: Estate, query: Query, filters: list[Filter]) -> Draft | None:
    after_sql = rewritten_sql(query, filters) if filters else None
    if not after_sql or not (cuts := estate.shared(Queries).cuts(query, after_sql)):
        return None
    shape, shown = query.shape, estate.shown_sql
    steps = [
        f"Filter {one.origin.table} with `{shown(one.stored_range)}`, in place of "
        f"`{shown(one.comparison.node.sql('trino'))}`."
        for one in filters
    ]
    try:
        patch = Patch.of(*(e for one in filters for e in one.edits(_file_of(estate, query, one))))
    except NoSafePatchError as reason:
        patch = None
        steps += [*filter(None, map(_exposing, filters)), by_hand(reason)]
    return Draft(
        subject=shape.subject,
        summary=f"A function hides {filters[0].origin.column} from its filter.",
        evidence=[
            *dict.fromkeys(_wrapping(estate, one) for one in filters),
            *saving_evidence(cuts),
        ],
        steps=list(dict.fromkeys(steps)),
        patch=patch,
        gives_up="Nothing: the range keeps the same rows, across clock changes too.",
        effects=cuts,
        prove=partial(
            prove.prove, estate.settings, query.sql, after_sql, schema=shape.default_schema
        ),
    )


def _flagged(
    estate: Estate, query: Query, filters: list[tuple[Filter, NoSafePatchError]]
) -> Iterator[Draft]:
    """No range says the same, so none is made up, and the saving is unknown."""
    shape, by_table = query.shape, defaultdict(list)
    for one, reason in filters:
        by_table[one.origin.table].append((one, reason))
    for name, found in by_table.items():
        table = estate.table(name)
        parts = table.table.spec().fields if table else ()
        columns = {table.schema.find_field(p.source_id).name.lower() for p in parts if table}
        for one, reason in found:
            is_costly = one.origin.column in columns and is_notable(estate, shape)
            if is_costly and is_read_whole(estate, shape, name):
                yield Draft(
                    subject=shape.subject,
                    summary=f"A function hides the partition column {one.origin.column}.",
                    evidence=[_wrapping(estate, one), f"A run read all of {name} (measured)."],
                    steps=[
                        f"Add a test of {one.origin.column} itself against constants, or store "
                        "what the filter computes in a column and partition by that.",
                        by_hand(reason),
                    ],
                    gives_up="The rows that the added test leaves out.",
                    owned_like=shape,
                )
                return


def _file_of(estate: Estate, query: Query, one: Filter) -> SqlTemplate:
    relation = one.written.relation
    if relation is None:
        return template_of(estate, query.shape)
    nodes = estate.project.nodes.values() if estate.has("project") else ()
    for node in nodes:
        if node.kind == "model" and relation in (node.table_name, node.name):
            return template_of_node(estate, node)
    raise NoSafePatchError(f"the filter is in {relation}, which no dbt manifest describes")


def _view_of(one: Filter) -> str | None:
    """The view or ephemeral model that wraps the column, unless the filter is in it too."""
    select = one.origin.site.parent_select if one.origin.site else None
    relation = one.lineage.written(select).relation if select else None
    return relation if relation != one.written.relation else None


def _wrapping(estate: Estate, one: Filter) -> str:
    place = f", which {view} computes" if (view := _view_of(one)) else ""
    value = estate.shown_sql(one.origin.value.sql("trino"))
    return f"It filters {one.origin.table} on `{value}`{place}."


def _exposing(one: Filter) -> str | None:
    view = _view_of(one)
    return view and f"To name it there, have {view} pass on {one.origin.column} unchanged."
