"""What a FROM can name, and what each such thing needs of the tables under it.

Demand flows from a result down to the tables, as in an engine's planner: a column that a CTE
selects and nothing takes from it is not read.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

EVERY = "*"  # among columns: all that there are
Column = tuple[str, str]  # table and column


@dataclass
class Uses:
    """With `to_compile`, `read` is what has to exist, whether or not the engine reads it."""

    to_compile: bool = False
    tables: set[str] = field(default_factory=set)
    read: set[Column] = field(default_factory=set)
    filtered: set[Column] = field(default_factory=set)
    joined: set[Column] = field(default_factory=set)
    _done: set[object] = field(default_factory=set, repr=False)

    def is_first(self, *work: object) -> bool:
        """CTEs that each read the last one twice would otherwise take exponential time."""
        is_new = work not in self._done
        self._done.add(work)
        return is_new


class Relation:
    @cached_property
    def names(self) -> Sequence[str] | None:
        """Its columns in order, or None if they are not all known."""
        return None

    def has(self, name: str) -> bool | None:
        return None if self.names is None else name in self.names

    def need(self, names: Collection[str], uses: Uses) -> None:
        """Add what it takes to produce the rows, with these columns."""

    def uses(self, kept: Collection[str] = (EVERY,), *, to_compile: bool = False) -> Uses:
        self.need(kept, uses := Uses(to_compile))
        return uses

    def origins(self, name: str) -> set[Column]:
        """The columns of tables that this one is computed from."""
        return set()


@dataclass(eq=False)
class Table(Relation):
    name: str
    seen: Collection[str]  # columns that it is known to have, among others
    look_up: Callable[[], Sequence[str] | None]  # all of them: slow, so left until a * needs it

    @cached_property
    def names(self) -> Sequence[str] | None:
        return self.look_up()

    def has(self, name: str) -> bool | None:
        return name in self.seen or None

    def need(self, names: Collection[str], uses: Uses) -> None:
        uses.tables.add(self.name)
        uses.read.update((self.name, name) for name in names)

    def origins(self, name: str) -> set[Column]:
        return {(self.name, name)}


class Whole(Relation):
    """Needed in full, whatever is asked of it: what is done with its columns is not followed."""

    def __init__(self, inner: Relation) -> None:
        self._inner = inner

    def need(self, names: Collection[str], uses: Uses) -> None:
        self._inner.need([EVERY], uses)

    def origins(self, name: str) -> set[Column]:
        return self._inner.origins(name) if self._inner.has(name) else set()


class ByPosition(Relation):
    """`AS t (a, b)`, or a branch of a UNION."""

    def __init__(self, inner: Relation, names: Sequence[str] | None) -> None:
        self._inner, self.names = inner, names
        ours, theirs = names or (), inner.names or ()
        is_matched = len(set(ours)) == len(theirs) == len(ours)
        self._inner_names = dict(zip(ours, theirs, strict=True)) if is_matched else {}

    def need(self, names: Collection[str], uses: Uses) -> None:
        wanted = [EVERY] if uses.to_compile else [self._inner_names.get(n, EVERY) for n in names]
        self._inner.need(wanted, uses)

    def origins(self, name: str) -> set[Column]:
        return self._inner.origins(self._inner_names[name]) if name in self._inner_names else set()


class Branches(Relation):
    """UNION, INTERSECT or EXCEPT. All but UNION ALL compare whole rows."""

    def __init__(self, branches: Sequence[Relation], compares_rows: bool) -> None:
        self.names, self._compares_rows = branches[0].names, compares_rows
        self._branches = [ByPosition(branch, self.names) for branch in branches]

    def need(self, names: Collection[str], uses: Uses) -> None:
        for branch in self._branches:
            branch.need([EVERY] if self._compares_rows else names, uses)

    def origins(self, name: str) -> set[Column]:
        return {origin for branch in self._branches for origin in branch.origins(name)}
