"""Which items to judge: dbt's own selectors, and tile:PATTERN beside them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from lakebill.errors import LakebillError
from lakebill.gate.names import item_names, owed_items

if TYPE_CHECKING:
    from lakebill.dbt.project import Project

_TILE = "tile:"


@dataclass(frozen=True)
class Selectors:
    select: Sequence[str] = ()
    exclude: Sequence[str] = ()
    selector: str | None = None

    def items(
        self, project: "Project", tiles: Collection[str], variables: Mapping[str, Any]
    ) -> set[str] | None:
        """The selected items' names, or None for all."""
        if not (self.select or self.exclude or self.selector):
            return None
        (nodes_in, tiles_in), (nodes_out, tiles_out) = map(_split, (self.select, self.exclude))
        chosen = _matching(tiles, tiles_in) if self.select or self.selector else set(tiles)
        names = {f"tile {tile}" for tile in chosen - _matching(tiles, tiles_out)}
        if nodes_in or self.selector or not self.select:
            options = {"--select": nodes_in, "--exclude": nodes_out, "--selector": self.selector}
            arguments = [word for option in options.items() if option[1] for word in option]
            by_node = item_names(project.parse(variables))
            node_ids = project.select(*map(str, arguments), variables=variables)
            names |= {name for node_id in node_ids for name in by_node.get(node_id, ())}
        if not names:
            raise LakebillError(
                "The selectors match no model, test or tile, so nothing would be checked. "
                "Try them with `dbt ls`; a tile is tile:NAME."
            )
        return names


@dataclass(frozen=True)
class AllBut:
    """Another version's selection. What that version lacks is selected, to be found gone."""

    unselected: Collection[str]

    def items(
        self, project: "Project", tiles: Collection[str], variables: Mapping[str, Any]
    ) -> set[str] | None:
        if not self.unselected:
            return None
        return owed_items(project.parse(variables), tiles).difference(self.unselected)


def _split(selectors: Sequence[str]) -> tuple[str, list[str]]:
    """dbt's, as one argument, and the tiles' patterns."""
    terms = [term for selector in selectors for term in selector.split()]
    return (
        " ".join(term for term in terms if not term.startswith(_TILE)),
        [term.removeprefix(_TILE) for term in terms if term.startswith(_TILE)],
    )


def _matching(tiles: Collection[str], patterns: Sequence[str]) -> set[str]:
    return {tile for tile in tiles if any(fnmatchcase(tile, pattern) for pattern in patterns)}
