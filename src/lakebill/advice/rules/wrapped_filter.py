"""A function, cast or time zone around a column, which keeps its filter from skipping files."""

from collections.abc import Iterator
from functools import partial

from lakebill import prove
from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft
from lakebill.advice.pruning.filters import Filter, cuts_of, filters_of, with_conditions
from lakebill.advice.pruning.grains import TIME_KINDS
from lakebill.advice.pruning.merging import once_each
from lakebill.advice.pruning.queries import Queries, Query
from lakebill.advice.pruning.savings import is_read_whole, saving_evidence
from lakebill.advice.pruning.timelines import Timelines
from lakebill.advice.sources import by_hand, template_of, template_of_node
from lakebill.patching import NoSafePatchError, Patch, SqlTemplate


@once_each
def wrapped_filter(estate: Estate) -> Iterator[Draft]:
    for query in estate.shared(Queries).costliest():
        filters = [one for one in filters_of(query.lineage) if _could_prune(estate, one)]
        bounded = {one.origin.table for one in filters if one.origin.is_plain}
        ranged, flagged = [], []
        for one in filters:
            try:
                if not one.origin.is_plain and one.stored_range:
                    ranged.append(one)
            except NoSafePatchError as reason:
                table = one.origin.table
                if table not in bounded and is_read_whole(estate, query.shape, table):
                    flagged.append(_flagged(estate, query, one, reason))
        if draft := _rewritten(estate, query, ranged):
            yield draft
        elif flagged:
            yield flagged[0]


def _could_prune(estate: Estate, one: Filter) -> bool:
    origin, table = one.origin, estate.table(one.origin.table)
    if not table or origin.barrier:
        return False
    parts = (table.schema.find_column_name(part.source_id) for part in table.table.spec().fields)
    is_partition = origin.column in (name.lower() for name in parts if name)
    if is_partition or origin.kind not in TIME_KINDS:
        return is_partition
    return estate.shared(Timelines).find(origin.table, origin.column) is not None


def _rewritten_sql(query: Query, filters: list[Filter]) -> str | None:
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
    after_sql = _rewritten_sql(query, filters) if filters else None
    if not after_sql or not (cuts := cuts_of(estate, query, filters, after_sql)):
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


def _flagged(estate: Estate, query: Query, one: Filter, reason: NoSafePatchError) -> Draft:
    """No range says the same, so none is made up, and the saving is unknown."""
    table, column = one.origin.table, one.origin.column
    return Draft(
        subject=query.shape.subject,
        summary=f"A function hides {column} from its filter.",
        evidence=[_wrapping(estate, one), f"A run read all of {table} (measured)."],
        steps=[
            f"Add a test of {column} itself against constants, or store what the filter computes "
            "in a column and partition by that.",
            by_hand(reason),
        ],
        gives_up="The rows that the added test leaves out.",
        about=[query.shape],
    )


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
