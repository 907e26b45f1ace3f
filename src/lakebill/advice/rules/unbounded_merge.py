"""A MERGE, or the DELETE of a delete+insert, that looks for each key in all of its target."""

from collections.abc import Iterator
from functools import partial

from sqlglot import exp, parse_one

from lakebill import prove
from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft
from lakebill.advice.pruning.comparisons import comparisons_in
from lakebill.advice.pruning.merging import once_each
from lakebill.advice.pruning.queries import costliest_shapes
from lakebill.advice.pruning.savings import cut_of, is_read_whole, saving_evidence
from lakebill.advice.pruning.timelines import Timelines
from lakebill.advice.pruning.windows import Window, window_of
from lakebill.advice.shapes import Shape
from lakebill.advice.sources import by_hand, prove_patch, template_of
from lakebill.patching import NoSafePatchError, Patch, SqlTemplate, set_config
from lakebill.sqltext.trees import column_sql, full_name


@once_each
def unbounded_merge(estate: Estate) -> Iterator[Draft]:
    estate.require("catalogs")
    timelines = estate.shared(Timelines)
    for shape in costliest_shapes(estate, lambda s: s.statement_type in ("merge", "delete")):
        tree = shape.tree
        if not tree or not matches_by_key(tree) or not _is_a_load(estate, shape):
            continue
        table = full_name(tree.this, shape.default_schema or "")
        lines = timelines.of(table) if is_read_whole(estate, shape, table) else []
        if {line.column for line in lines} & bounded_columns(tree):
            continue
        # A partition shows how old the rows were that a merge replaced. A key cannot change at all.
        keys = {column.name.lower() for column in _condition(tree).find_all(exp.Column)}
        if line := next((one for one in lines if one.is_partition or one.column in keys), None):
            yield from _drafted(estate, shape, tree, window_of(estate, shape, line))


def matches_by_key(tree: exp.Expr) -> bool:
    """A MERGE that inserts nothing is a correction or an erasure, which has to reach every day."""
    if isinstance(tree, exp.Merge):
        return tree.args["whens"].find(exp.Insert) is not None
    where = tree.args.get("where") if isinstance(tree, exp.Delete) else None
    return bool(where and where.find(exp.Query))


def bounded_columns(tree: exp.Expr) -> set[str]:
    """The target's columns that the match compares with a constant."""
    target, condition = tree.this.alias_or_name.lower(), _condition(tree)
    tests = (c for c in comparisons_in(tree) if _is_in(c.node, condition))
    columns = (column for test in tests for column in test.operand.find_all(exp.Column))
    return {column.name.lower() for column in columns if column.table.lower() in ("", target)}


def bounded(file: SqlTemplate, window: Window) -> Patch:
    """A statement that is written by hand."""
    if not matches_by_key(file.tree):
        raise NoSafePatchError("its file does not spell out the statement")
    _require_matches_on_record(file.tree)
    condition = _condition(file.tree)
    text = file.text_of(condition)
    text = f"({text})" if isinstance(condition, exp.Or) else text
    bound = window.condition(_target_column(file.tree, window))
    return Patch.of(file.replace(condition, f"{text} {file.keyword('and')} {bound}"))


def _require_matches_on_record(tree: exp.Expr) -> None:
    """Lateness is read from commits, which do not show a row that was matched and left alone."""
    whens = tree.find_all(exp.When)
    changes_all = any(when.args["matched"] and not when.args.get("condition") for when in whens)
    if isinstance(tree, exp.Merge) and not changes_all:
        raise NoSafePatchError("it leaves some matched rows alone, so their age is on no record")


def _is_a_load(estate: Estate, shape: Shape) -> bool:
    """A DELETE is, if its own job then inserts. A snapshot closes rows of any age."""
    siblings = estate.spenders.get(shape.spender_id or "", ())
    refills = (
        s.statement_type == "insert" and s.output_table == shape.output_table for s in siblings
    )
    return shape.kind != "snapshot" and (shape.statement_type == "merge" or any(refills))


def _drafted(estate: Estate, shape: Shape, tree: exp.Expr, window: Window) -> Iterator[Draft]:
    line, node = window.line, estate.node_of(shape)
    if not (cuts := cut_of(shape, line.table, 1 - line.share_of(window.start))):
        estate.notes.append(f"Not bounded: {shape.subject}. {window.evidence[0]}")
        return
    column = _target_column(tree, window)
    steps = [
        f"Add `{window.in_config(column)}` to its incremental_predicates."
        if shape.tool == "dbt"
        else f"Add `{window.condition(column)}` to the condition that matches rows.",
        "Keep a uniqueness test of its key that sees all history, such as a weekly one.",
    ]
    patch, proof = None, None
    try:
        window.require_lateness()
        window.require_clock()
        _require_matches_on_record(tree)
        file = template_of(estate, shape)
        if not node:
            patch = bounded(file, window)
            proof = partial(_prove_matches, estate, shape, tree, window)
        elif node.config.get("incremental_predicates") or node.config.get("predicates"):
            raise NoSafePatchError("it has incremental_predicates already, to add this one to")
        else:
            option = {"incremental_predicates": f"[{window.in_config(column)}]"}
            patch = Patch.of(*set_config(file, option))
            proof = partial(prove_patch, estate, node, patch)
    except NoSafePatchError as reason:
        steps.append(by_hand(reason))
    yield Draft(
        subject=shape.subject,
        summary=f"Its {tree.key.upper()} looks for each key in all of {line.table}.",
        evidence=[*saving_evidence(cuts), *window.evidence],
        steps=steps,
        patch=patch,
        gives_up=f"If a key comes again, and its stored {line.column} is NULL or over "
        f"{window.length} old, that row is not found, and the key becomes a duplicate.",
        effects=cuts,
        prove=proof,
    )


def _prove_matches(estate: Estate, shape: Shape, tree: exp.Expr, window: Window) -> prove.Proof:
    """The statement writes, so what is compared is the rows of the target that it would find."""
    target, condition = tree.this, _condition(tree)
    found = exp.select(exp.Column(this=exp.Star(), table=exp.to_identifier(target.alias_or_name)))
    found = found.from_(target.copy())
    if source := tree.args.get("using"):
        found = found.join(source.copy(), on=condition.copy())
    else:
        found = found.where(condition.copy())
    bound = parse_one(window.condition(_target_column(tree, window)), "trino")
    before, after = found.sql("trino"), found.where(bound).sql("trino")
    return prove.prove(estate.settings, before, after, schema=shape.default_schema)


def _condition(tree: exp.Expr) -> exp.Expr:
    condition: exp.Expr = (
        tree.args["on"] if isinstance(tree, exp.Merge) else tree.args["where"].this
    )
    return condition


def _is_in(node: exp.Expr, condition: exp.Expr) -> bool:
    """And not in a subquery of it."""
    parts = condition.walk(prune=lambda part: isinstance(part, exp.Query))
    return any(part is node for part in parts)


def _target_column(tree: exp.Expr, window: Window) -> str:
    target = f"{column_sql(tree.this.alias_or_name)}." if isinstance(tree, exp.Merge) else ""
    return target + column_sql(window.line.column)
