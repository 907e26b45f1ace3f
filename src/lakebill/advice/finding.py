"""A rule drafts what it saw and what its fix changes. Pricing that makes it a finding."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from lakebill.advice.estate import Estate
from lakebill.advice.shapes import Shape
from lakebill.patching import Patch
from lakebill.prove import Proof
from lakebill.showback.figures import known_sum


@dataclass(frozen=True)
class Cut:
    """What a fix takes off a shape. Its other runs lose the same share as its example."""

    shape: Shape
    saved_bytes: float = 0  # of the example's measured bytes
    table: str | None = None  # whose scan they come off; cuts on different tables add up
    runs_saved: float = 0  # the share of its runs that stop: 1 for all
    time_saved: float | None = None  # the share of its CPU and running time; by default, of bytes


@dataclass(frozen=True)
class Added:
    """Queries that a fix needs. They are billed as `like` would be if it read that much."""

    like: Shape
    scanned_bytes: float  # each, at the measured scale
    runs_per_month: float


@dataclass(frozen=True)
class Direct:
    """Money that is not a query's, such as storage. A cost is negative."""

    what: str  # savings with the same `what` overlap: for a table's storage, use schema.table
    monthly_saving: Decimal


Effect = Cut | Added | Direct


@dataclass(frozen=True, kw_only=True)
class Draft:
    """SQL in any of its texts goes through `estate.shown_sql`."""

    subject: str  # `tile weekly_sales`, `model fct_orders`, `table lake.shop.orders`
    summary: str
    evidence: Sequence[str]
    steps: Sequence[str] = ()
    patch: Patch | None = None
    gives_up: str
    effects: Sequence[Effect] = ()  # with none, the saving is unknown
    about: Sequence[Shape] = ()  # where there are no cuts, whose cost is at stake
    owned_like: Shape | None = None  # by default, the costliest of those shapes
    prove: Callable[[], Proof] | None = None
    no_longer_sees: str | None = None  # of a narrowed test, in place of a proof

    @property
    def shapes(self) -> list[Shape]:
        cut = (effect.shape for effect in self.effects if isinstance(effect, Cut))
        return list(dict.fromkeys((*self.about, *cut)))

    @property
    def is_past(self) -> bool:
        return {shape.has_stopped for shape in self.shapes} == {True}

    @property
    def monthly_cost(self) -> Decimal | None:
        return known_sum([shape.monthly_cost for shape in self.shapes] or [None])


Rule = Callable[[Estate], Iterable[Draft]]


@dataclass(frozen=True)
class Finding:
    """Savings are modelled, net of the fix's own cost, and None when unknown."""

    rule: str
    subject: str
    summary: str
    team: str | None
    owner: str | None
    evidence: list[str]
    monthly_saving: Decimal | None  # beyond the findings in `overlaps`, so these add up
    saving_alone: Decimal | None  # if no other fix were made
    monthly_cost: Decimal | None  # of the queries that it is about
    frees_capacity: Decimal  # the part of `monthly_saving` that is capacity rather than cash
    overlaps: list[str]
    steps: list[str]
    patch: Patch | None
    gives_up: str
    no_longer_sees: str | None
    proof: Proof | None  # None unless asked for, and for fixes that rewrite nothing
    draft: Draft
