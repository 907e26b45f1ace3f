"""Recognising an item under a new name, so that it is still held to its old figures."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping

from lakebill.gate.baseline import FULL, Item


def find_renames(gone: Mapping[str, Item], new: Mapping[str, Item]) -> dict[str, str]:
    """The old name of each new one that alone has a gone item's SQL, or else reads what it read."""
    renames: dict[str, str] = {}
    for trait in (_code, _columns):
        was = _only_holders({n: i for n, i in gone.items() if n not in renames.values()}, trait)
        now = _only_holders({n: i for n, i in new.items() if n not in renames}, trait)
        renames |= {now[key]: was[key] for key in was.keys() & now.keys()}
    return renames


def _code(item: Item) -> Hashable:
    return item.code


def _columns(item: Item) -> Hashable:
    """Without the tables' names, since a model's tests are renamed with it."""
    return tuple(sorted(item.reads.values()))


def _only_holders(
    items: Mapping[str, Item], trait: Callable[[Item], Hashable]
) -> dict[Hashable, str]:
    holders = defaultdict(list)
    for name, item in items.items():
        if value := trait(item):
            holders[name.partition(" ")[0], name.endswith(FULL), value].append(name)
    return {key: names[0] for key, names in holders.items() if len(names) == 1}
