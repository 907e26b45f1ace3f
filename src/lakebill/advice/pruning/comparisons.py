"""Tests of one value against constants: the only kind that lets an engine skip files."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from lakebill.patching import has_jinja

_OPERATORS: dict[type, str] = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.LT: "<",
    exp.LTE: "<=",
}
_MIRRORED = {">": "<", ">=": "<=", "<": ">", "<=": ">="}


@dataclass(frozen=True)
class Comparison:
    node: exp.Expr  # all of it, with its NOT
    operand: exp.Expr
    operator: str  # as if the operand were on the left; or `between`, or `in`
    constants: list[exp.Expr]
    is_negated: bool = False

    @property
    def is_required(self) -> bool:
        """Whether each row that its WHERE keeps has passed it."""
        above = self.node.parent
        while isinstance(above, exp.And | exp.Paren):
            above = above.parent
        return isinstance(above, exp.Where) and isinstance(above.parent, exp.Select)


def comparison_of(node: exp.Expr) -> Comparison | None:
    is_negated = isinstance(node, exp.Not) and isinstance(node.this, exp.Between | exp.In)
    test = node.this if is_negated else node
    if isinstance(test, exp.Between) and not test.args.get("symmetric"):
        operand, operator, constants = test.this, "between", [test.args["low"], test.args["high"]]
    elif isinstance(test, exp.In) and test.expressions:
        operand, operator, constants = test.this, "in", test.expressions
    elif operator := _OPERATORS.get(type(test), ""):
        operand, constants = test.this, [test.expression]
        if _is_constant(operand):
            operand, constants = test.expression, [operand]
            operator = _MIRRORED.get(operator, operator)
    else:
        return None
    if _is_constant(operand) or not all(map(_is_constant, constants)):
        return None
    return Comparison(node, operand, operator, constants, is_negated)


def conditions_in(tree: exp.Expr) -> Iterator[exp.Expr]:
    """Every WHERE and ON that decides which rows are read, as an aggregate's FILTER does not."""
    for clause in tree.find_all(exp.Where, exp.Join, exp.Merge, bfs=False):
        condition = clause.this if isinstance(clause, exp.Where) else clause.args.get("on")
        if condition and not isinstance(clause.parent, exp.Filter):
            yield condition


def comparisons_in(tree: exp.Expr) -> Iterator[Comparison]:
    """Those that a WHERE or ON is made of, through AND, OR and NOT."""
    for condition in conditions_in(tree):
        pending = [condition]
        while pending:
            node = pending.pop()
            if comparison := comparison_of(node):
                yield comparison
            elif isinstance(node, exp.Connector | exp.Not | exp.Paren):
                pending += reversed(list(node.iter_expressions()))


def _is_constant(node: exp.Expr) -> bool:
    return not node.find(exp.Query) and all(map(has_jinja, node.find_all(exp.Column)))
