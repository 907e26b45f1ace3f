"""Pricing drafts: each alone, and each after the ones before it, so that savings add up.

Two cuts of one scan count as the deeper of them, never as their product, which errs low.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from lakebill.advice.finding import Added, Cut, Direct, Draft, Effect
from lakebill.advice.shapes import Shape
from lakebill.advice.workload import Change, Load, Workload
from lakebill.pricing.shapes import PerByte

_STEP = Decimal("1e-10")


@dataclass(frozen=True)
class Saving:
    engine: Decimal
    direct: Decimal
    overlaps: list[int]  # positions of the drafts that were credited first

    @property
    def total(self) -> Decimal:
        return self.engine + self.direct


@dataclass
class _Account:
    """One draft's effects, before the queries among them have prices."""

    removed: list[Load] = field(default_factory=list)
    added: list[Load] = field(default_factory=list)
    direct: Decimal | None = None
    overlaps: set[int] = field(default_factory=set)

    def saving(self, costs: Mapping[Change, Decimal | None]) -> Saving | None:
        removed, added = (_cost(loads, costs) for loads in (self.removed, self.added))
        if removed is None and (self.removed or self.direct is None):
            return None
        engine = (removed or Decimal(0)) - (added or 0)
        return Saving(engine, self.direct or Decimal(0), sorted(self.overlaps))


class _Fixed:
    """The estate once some drafts' fixes are made."""

    def __init__(self) -> None:
        self._cuts: dict[Shape, list[Cut]] = defaultdict(list)
        self._direct: dict[str, Decimal] = defaultdict(Decimal)
        self._fixed_by: dict[Shape | str, list[int]] = defaultdict(list)

    def fix(self, position: int, draft: Draft) -> _Account:
        account = _Account()
        for effect in draft.effects:
            match effect:
                case Added(like, scanned_bytes, runs_per_month):
                    share = scanned_bytes / like.scanned_bytes if like.scanned_bytes else 1
                    runs = runs_per_month / like.runs_per_month
                    account.added.append(Load(Change(like.id, share, share), runs))
                case Direct(what, amount):
                    if amount > 0:
                        amount = max(amount - self._direct[what], Decimal(0))
                        self._direct[what] += amount
                        self._touch(what, position, account)
                    account.direct = (account.direct or 0) + amount
        for shape, its_cuts in _by_shape(draft.effects).items():
            account.removed.append(_left(shape, self._cuts[shape]))
            self._cuts[shape] += its_cuts
            account.added.append(_left(shape, self._cuts[shape]))
            self._touch(shape, position, account)
        return account

    def _touch(self, thing: Shape | str, position: int, account: _Account) -> None:
        account.overlaps.update(set(self._fixed_by[thing]) - {position})
        self._fixed_by[thing].append(position)


def savings_alone(workload: Workload, drafts: Sequence[Draft]) -> list[Saving | None]:
    return _priced(workload, [_Fixed().fix(0, draft) for draft in drafts])


def savings_in_turn(workload: Workload, drafts: Sequence[Draft]) -> list[Saving | None]:
    fixed = _Fixed()
    return _priced(workload, [fixed.fix(*numbered) for numbered in enumerate(drafts)])


def cash_share(workload: Workload, drafts: Sequence[Draft], engine_saving: Decimal) -> Decimal:
    """How much of all these drafts' saving on queries the bill would show. The rest goes idle."""
    if isinstance(workload.plan.compute, PerByte) or engine_saving <= 0:
        return Decimal(1)
    cuts = _by_shape(effect for draft in drafts for effect in draft.effects)
    fixed = workload.replayed_cost(_left(*pair) for pair in cuts.items())
    return min(max((workload.replayed_cost() - fixed) / engine_saving, Decimal(0)), Decimal(1))


def _by_shape(effects: Iterable[Effect]) -> dict[Shape, list[Cut]]:
    cuts = defaultdict(list)
    for effect in effects:
        if isinstance(effect, Cut):
            cuts[effect.shape].append(effect)
    return cuts


def _priced(workload: Workload, accounts: list[_Account]) -> list[Saving | None]:
    loads = (load for account in accounts for load in (*account.removed, *account.added))
    costs = workload.monthly_costs({load.change for load in loads})
    return [account.saving(costs) for account in accounts]


def _left(shape: Shape, cuts: Sequence[Cut]) -> Load:
    deepest: dict[str | None, float] = defaultdict(float)
    for cut in cuts:
        deepest[cut.table] = max(deepest[cut.table], cut.saved_bytes)
    worsened = sum(min(cut.saved_bytes, 0) for cut in cuts)
    saved_bytes = max(deepest.pop(None, 0), sum(deepest.values())) + worsened
    bytes_saved = min(saved_bytes / shape.scanned_bytes, 1) if shape.scanned_bytes else 0
    time_saved = max(
        (bytes_saved if cut.time_saved is None else cut.time_saved for cut in cuts), default=0
    )
    runs_saved = max((cut.runs_saved for cut in cuts), default=0)
    return Load(Change(shape.id, 1 - bytes_saved, 1 - time_saved), 1 - runs_saved)


def _cost(loads: Iterable[Load], costs: Mapping[Change, Decimal | None]) -> Decimal | None:
    known = [cost * Decimal(runs) for change, runs in loads if (cost := costs[change]) is not None]
    return sum(known, Decimal(0)).quantize(_STEP) if known else None
