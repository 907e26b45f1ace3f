"""A SQL file, Jinja and all, as a syntax tree whose nodes can be found in the text again."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise, product
from pathlib import Path
from typing import Self, TypeVar

from sqlglot import Dialect, ErrorLevel, TokenType, exp
from sqlglot.errors import SqlglotError

from lakebill.patching.jinja import HOLE, Tag, blanked, tags_in
from lakebill.patching.patch import Edit, NoSafePatchError, TextFile

Node = TypeVar("Node", bound=exp.Expr)

EPHEMERAL = "__dbt__cte__"  # starts the name of the CTE that an ephemeral model becomes
TRINO = Dialect.get_or_raise("trino")
_REACH_TOKENS = 24  # how far an expression may run past its first and last name or literal
_FROM = TRINO.tokenize("FROM")
_NESTING = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}
_AFTER_WHERE = {
    TokenType.GROUP_BY,
    TokenType.HAVING,
    TokenType.WINDOW,
    TokenType.ORDER_BY,
    TokenType.OFFSET,
    TokenType.LIMIT,
    TokenType.FETCH,
    TokenType.UNION,
    TokenType.EXCEPT,
    TokenType.INTERSECT,
    TokenType.SEMICOLON,
}


class SqlTemplate:
    def __init__(self, file: TextFile, *, has_run: bool = False) -> None:
        self.file, self.tags = file, [] if has_run else list(tags_in(file.text))
        self._sql = blanked(file.text, self.tags)
        try:
            self._tokens = TRINO.tokenize(self._sql)
            statements = TRINO.parser().parse(self._tokens, self._sql)
            [self.tree] = (s for s in statements if s and not isinstance(s, exp.Semicolon))
        except (SqlglotError, ValueError, RecursionError):
            raise NoSafePatchError(
                f"{file.path.name} is not one SQL statement until its Jinja is run"
            ) from None
        self._starts = [token.start for token in self._tokens]
        # The depth of parentheses before each token, and after the last.
        self._depths = [0, *accumulate(_NESTING.get(t.token_type, 0) for t in self._tokens)]

    @classmethod
    def of_text(cls, sql: str) -> Self:
        """A statement as Trino has it, in which braces are not Jinja."""
        return cls(TextFile(Path("the query"), sql), has_run=True)

    def counterpart(self, ran: Node, within: exp.Expr) -> Node:
        """The node that became `ran`, a part of `within`, which is what this file became."""
        written = [n for n in self.tree.find_all(type(ran), bfs=False) if renders_as(n, ran)]
        if len(written) == 1:
            return written[0]
        alike = [
            node
            for node in within.dfs(prune=lambda n: n is not within and is_ephemeral(n))
            if type(node) is type(ran) and any(renders_as(one, node) for one in written)
        ]
        if not written or len(alike) != len(written):
            raise NoSafePatchError(f"{self.file.path.name} does not spell out what would change")
        return next(one for one, node in zip(written, alike, strict=True) if node is ran)

    def text_of(self, node: exp.Expr) -> str:
        start, end = self.span(node)
        return self.file.text[start:end]

    def replace(self, node: exp.Expr, text: str) -> Edit:
        start, end = self.span(node)
        if any(tag.kind == "%" and start <= tag.start < end for tag in self.tags):
            raise NoSafePatchError("a Jinja block is in the middle of what would change")
        return self.file.edit(start, end, text)

    def span(self, node: exp.Expr) -> tuple[int, int]:
        """sqlglot places only names and literals, so grow from those until the node is whole."""
        first, last = self._placed(node)
        reach = range(_REACH_TOKENS)
        for back, ahead in sorted(product(reach, reach), key=sum):
            start, stop = first - back, last + ahead + 1
            if start >= 0 and stop <= len(self._tokens) and self._spells(node, start, stop):
                return self._starts[start], self._tokens[stop - 1].end + 1
        raise NoSafePatchError(f"what would change cannot be placed in {self.file.path.name}")

    def add_filter(self, select: exp.Expr, condition: str, only_if: str = "") -> list[Edit]:
        """AND a condition to a SELECT's WHERE. `only_if` is a Jinja test to put around it."""
        first = bisect_left(self._starts, self.span(select.args["from_"].this)[0]) - 1
        clause = list(self._rest_of_from(first))
        start, end = self._starts[first], self._tokens[clause[-1]].end + 1
        limit = (*self._starts, len(self._sql))[clause[-1] + 1]
        self._require_fixed_clause(select, start, limit)
        end = self._past_blocks(end, limit, self._blocks_at(start))

        rest_of_line = self.file.text[end : self.file.line_end(end)]
        is_own_line = not self.file.text[self.file.line_start(start) : start].strip()
        is_below = (is_own_line or only_if) and rest_of_line.strip()[:2] in ("", "--")
        end += len(rest_of_line) if is_below else 0

        def added(line: str) -> Edit:
            lines = [f"{{% if {only_if} %}}", line, "{% endif %}"] if only_if else [line]
            below = "".join(f"\n{self.file.indent(start)}{line}" for line in lines)
            beside = "".join(f" {line.strip()}" for line in lines)
            return self.file.edit(end, end, below if is_below else beside)

        going_on = added(f"    {self.keyword('and')} {condition}")
        if not (where := select.args.get("where")):
            opening = added(f"{self.keyword('where')} {condition}")
            return [replace(opening, text_if_second=going_on.text)]
        ends = zip(self.span(where.this), "()", strict=True) if where.this.key == "or" else ()
        return [*(self.file.edit(at, at, bracket) for at, bracket in ends), going_on]

    def keyword(self, words: str) -> str:
        """In the letter case that the file writes its own."""
        select = next((t for t in self._tokens if t.token_type is TokenType.SELECT), None)
        return words.upper() if select and self._sql[select.start + 1] == "E" else words

    def _placed(self, node: exp.Expr) -> tuple[int, int]:
        """The first and last of a node's tokens whose position is known."""
        starts = [part.meta["start"] for part in node.walk() if "start" in part.meta]
        if not starts:
            raise NoSafePatchError(f"what would change cannot be placed in {self.file.path.name}")
        return bisect_left(self._starts, min(starts)), bisect_left(self._starts, max(starts))

    def _spells(self, node: exp.Expr, start: int, stop: int) -> bool:
        if not self._depths[start] == self._depths[stop] == min(self._depths[start:stop]):
            return False
        parser, tokens = TRINO.parser(error_level=ErrorLevel.IMMEDIATE), self._tokens[start:stop]
        try:
            if isinstance(node.parent, exp.From | exp.Join) and node.arg_key == "this":
                return parser.parse_into(exp.From, [*_FROM, *tokens], self._sql) == [
                    exp.From(this=node.copy())
                ]
            return parser.parse(tokens, self._sql) == [node]
        except SqlglotError:
            return False

    def _rest_of_from(self, first: int) -> Iterator[int]:
        """The tokens from a FROM to the end of its joins and WHERE."""
        depth = self._depths[first]
        for at in range(first, len(self._tokens)):
            is_next_clause = self._tokens[at].token_type in _AFTER_WHERE
            if self._depths[at + 1] < depth or (is_next_clause and self._depths[at] == depth):
                return
            yield at

    def _require_fixed_clause(self, select: exp.Expr, start: int, limit: int) -> None:
        """Jinja may add ANDs to a WHERE, but must not decide if there is one, nor add an OR."""
        blocks, where = self._blocks_at(start), select.args.get("where")
        branches = [
            self.file.text[tag.end : after.start].lower().split()
            for tag, after in pairwise(self.tags)
            if start < tag.start < limit and len(tag.inside) > len(blocks)
        ]
        sources = [select.args["from_"].this, *(join.this for join in select.args.get("joins", ()))]
        if (
            any({"where", "or"}.intersection(words) for words in branches)
            or any(source.alias.startswith(HOLE) for source in sources)
            or (where and isinstance(where.this, exp.Column) and has_jinja(where))
        ):
            raise NoSafePatchError("Jinja decides what its WHERE is")

    def _blocks_at(self, position: int) -> tuple[Tag, ...]:
        before = bisect_right(self.tags, position, key=lambda tag: tag.end)
        return self.tags[before - 1].inside if before else ()

    def _past_blocks(self, position: int, limit: int, blocks: tuple[Tag, ...]) -> int:
        """From the end of a clause to the end of the Jinja blocks that its last words are in."""
        for end in (position, *(tag.end for tag in self.tags if position < tag.end <= limit)):
            if self._blocks_at(end) == blocks:
                return end
        raise NoSafePatchError("a Jinja block runs across the place for the filter")


def is_ephemeral(node: exp.Expr) -> bool:
    return isinstance(node, exp.CTE) and node.alias.startswith(EPHEMERAL)


def has_jinja(node: exp.Expr) -> bool:
    return any(HOLE in part.name for part in node.find_all(exp.Identifier, exp.Literal))


def renders_as(written: object, ran: object, any_literals: bool = True) -> bool:
    """Jinja stands for anything, and so by default does a literal, which a BI tool fills in."""
    match written, ran:
        case exp.Paren() as one, _:
            return renders_as(one.this, ran, any_literals)
        case _, exp.Paren() as other:
            return renders_as(written, other.this, any_literals)
        case exp.Column() as hole, exp.Expr() if HOLE in hole.name:
            return True
        case exp.Table() as hole, exp.Table() | exp.Subquery() if HOLE in hole.name:
            return True
        case exp.Identifier() as one, exp.Identifier() as other:
            return HOLE in one.name or one.name.lower() == other.name.lower()
        case exp.Literal() as one, exp.Literal() as other:
            return any_literals or HOLE in one.name or one == other
        case exp.Expr() as one, exp.Expr() as other:
            return type(one) is type(other) and all(
                renders_as(one.args.get(key) or None, other.args.get(key) or None, any_literals)
                for key in one.args.keys() | other.args.keys()
                if not (key == "with_" and any(map(is_ephemeral, getattr(other, "ctes", ()))))
            )
        case list() as ones, list() as others:
            return len(ones) == len(others) and all(
                renders_as(one, other, any_literals)
                for one, other in zip(ones, others, strict=True)
            )
        case str() as one, str() as other:
            return one.lower() == other.lower()
    return written == ran
