"""A dbt test that checks every day ever loaded, each time that one day is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from sqlglot import exp

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft
from lakebill.advice.pruning.filters import filters_of
from lakebill.advice.pruning.lineage import Lineage, Origin, dedupe_keys, sources_of
from lakebill.advice.pruning.merging import once_each
from lakebill.advice.pruning.narrowing import Narrowing, NeedsHistoryError
from lakebill.advice.pruning.queries import Queries, Query
from lakebill.advice.pruning.savings import Days, cuts_from_metadata, is_read_whole, saving_evidence
from lakebill.advice.pruning.timelines import Timeline, Timelines
from lakebill.advice.pruning.windows import LEAST_RUNS_A_MONTH, Window, window_of
from lakebill.advice.sources import by_hand, file_of_node, template_of
from lakebill.dbt import Node
from lakebill.patching import GenericTest, NoSafePatchError, Patch, SqlTemplate, add_where
from lakebill.sqltext.trees import column_sql

DAYS_VARIABLE = "tested_days"


@dataclass(frozen=True)
class Scope:
    column: str  # as the test's own SQL can name it
    sources: list[exp.Expr]
    pruned: list[Origin]  # the scans that a condition on those would reach
    lines: list[Timeline]


@once_each
def unbounded_test(estate: Estate) -> Iterator[Draft]:
    queries = estate.shared(Queries)
    for query in queries.costliest(lambda shape: shape.kind == "test"):
        shape = query.shape
        if shape.runs_per_month < LEAST_RUNS_A_MONTH or not (scope := _scope_of(estate, query)):
            continue
        windows = [window_of(estate, shape, line) for line in scope.lines]
        window = max(windows, key=lambda window: window.days)
        if cuts := cuts_from_metadata(estate, query, (Days(o, window.start) for o in scope.pruned)):
            steps, patch = _fix(estate, query, scope, window)
            yield Draft(
                subject=shape.subject,
                summary=f"Each run tests all history, though only {window.length} can change.",
                evidence=[*saving_evidence(cuts), *window.evidence],
                steps=steps,
                patch=patch,
                gives_up="Older rows go untested, until a full run.",
                no_longer_sees=_unseen(scope, window),
                effects=cuts,
            )


def body_of(lineage: Lineage) -> exp.Expr:
    """The test's own query, without the count of its rows that dbt puts around it."""
    inner = (s for s in lineage.tree.find_all(exp.Subquery) if s.alias == "dbt_internal_test")
    return next(inner, lineage.tree)


def narrowed(
    file: SqlTemplate,
    lineage: Lineage,
    sources: list[exp.Expr],
    column: str,
    condition_on: Callable[[str], str],
) -> Patch:
    """A test that is written as SQL, with a condition on each of these sources."""
    selects, edits = [source.parent_select or source for source in sources], []
    for select in selects:
        if not all(any(copy is one for one in selects) for copy in lineage.copies(select)):
            raise NoSafePatchError("the CTE to narrow is also one that it looks rows up in")
        ran = lineage.written(select)
        written = file.counterpart(ran.node, ran.within)
        edits += file.add_filter(written, condition_on(_qualified(lineage, select, column)))
    return Patch.of(*edits)


def _scope_of(estate: Estate, query: Query) -> Scope | None:
    """The time column that narrows the most of what the test reads whole."""
    shape, lineage, timelines = query.shape, query.lineage, estate.shared(Timelines)
    whole = [table for table in shape.reads if is_read_whole(estate, shape, table)]
    lines = {(table, line.column): line for table in whole for line in timelines.of(table)}
    if not lines or any((f.origin.table, f.origin.column) in lines for f in filters_of(lineage)):
        return None
    names = {
        name: None
        for clause in body_of(lineage).find_all(exp.From)
        for name in lineage.names(clause.this)
        if any((o.table, o.column) in lines for o in lineage.outputs(clause.this, name))
    }
    scopes, keys, roots = [], _row_keys(estate, query), estate.shared(Queries).roots
    for name in names:
        try:
            sources = Narrowing(lineage, name, keys, roots).sources(body_of(lineage))
        except NeedsHistoryError:
            continue
        origins = (origin for source in sources for origin in lineage.outputs(source, name))
        reached = (origin for origin in origins if origin.is_plain and not origin.barrier)
        if pruned := [origin for origin in reached if (origin.table, origin.column) in lines]:
            scopes.append(Scope(name, sources, pruned, [lines[o.table, o.column] for o in pruned]))

    def reach(scope: Scope) -> tuple[int, int, bool]:
        narrowed_bytes = sum(span.size_bytes for line in scope.lines for span in line.files)
        return narrowed_bytes, len(scope.sources), scope.lines[0].is_partition

    return max(scopes, key=reach, default=None)


def _row_keys(estate: Estate, query: Query) -> set[str]:
    """The columns by which the tables that the test reads are merged or deduplicated."""
    keys, queries = set[str](), estate.shared(Queries)
    for writer in (shape for table in query.shape.reads for shape in estate.writers.get(table, ())):
        node, built = estate.node_of(writer), queries.of(writer)
        found = [dedupe_keys(s) for s in built.lineage.tree.find_all(exp.Select)] if built else []
        merged = node.config.get("unique_key") if node else None
        found.append([merged] if isinstance(merged, str) else merged or [])
        keys.update(str(key[0]).lower() for key in found if len(key) == 1)
    return keys


def _fix(
    estate: Estate, query: Query, scope: Scope, window: Window
) -> tuple[list[str], Patch | None]:
    days = f"{{{{ var('{DAYS_VARIABLE}', {window.days}) }}}}"
    condition = window.condition(column_sql(scope.column), days)
    names = " and ".join(dict.fromkeys(source.alias_or_name for source in scope.sources))
    steps = [
        f"Where the test reads {names}, keep only `{condition}`.",
        f"Once a week, test every row: `dbt test --vars '{{{DAYS_VARIABLE}: 36500}}'`.",
    ]
    try:
        window.require_clock()
        node = estate.node_of(query.shape)
        if node and node.test_metadata:
            return steps, _in_yaml(estate, node, query, scope, condition)
        file, on = template_of(estate, query.shape), partial(window.condition, days=days)
        return steps, narrowed(file, query.lineage, scope.sources, scope.column, on)
    except NoSafePatchError as reason:
        return [*steps, by_hand(reason)], None


def _in_yaml(estate: Estate, test: Node, query: Query, scope: Scope, condition: str) -> Patch:
    """dbt's `where` filters the tested model, wherever the test's macro reads it, and no other."""
    macro, tested = test.test_metadata or {}, estate.project.nodes.get(test.tested_id or "")
    table = (tested.table_name or tested.name).rpartition(".")[2] if tested else ""
    mentions = [t for t in query.lineage.query.tree.find_all(exp.Table) if t.name.lower() == table]
    is_as_scoped = macro["name"] == "relationships" or len(mentions) in (0, len(scope.sources))
    if not tested or not is_as_scoped or len(scope.sources) != 1:
        raise NoSafePatchError("its macro reads more than the `where` of a test would narrow")
    name = ".".join(filter(None, (macro.get("namespace"), macro["name"])))
    has_where = bool(test.config.get("where"))
    declared = GenericTest(name, test.name, tested.name, macro["kwargs"], has_where)
    return Patch.of(add_where(file_of_node(estate, test), declared, condition))


def _qualified(lineage: Lineage, select: exp.Expr, column: str) -> str:
    """With its source's name, if what the SELECT joins could have a column of that name too."""
    first, *joined = sources_of(select)
    joins = select.args.get("joins") or ()
    is_key = any(key.name.lower() == column for j in joins for key in j.args.get("using") or ())
    if is_key or all(column not in (lineage.names(other) or [column]) for other in joined):
        return column_sql(column)
    return f"{column_sql(first.alias_or_name)}.{column_sql(column)}"


def _unseen(scope: Scope, window: Window) -> str:
    line = window.line
    return (
        f"Rows whose {scope.column} is NULL or over {window.length} old: now {line.oldest} to "
        f"{window.start}, or {1 - line.share_of(window.start):.0%} of {line.table}. Nor does it "
        "see a new row that repeats or contradicts one of those."
    )
