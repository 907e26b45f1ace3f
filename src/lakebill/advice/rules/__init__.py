"""One rule a file. Where fixes overlap the earlier is credited first, so the mildest lead."""

from collections.abc import Callable, Iterable

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft

Rule = Callable[[Estate], Iterable[Draft]]

RULES: tuple[Rule, ...] = (
    # The same answer from a changed statement
    # The same answer from a changed table
    # The same work, less often
    # Work and storage that can go
    # Symptoms to look into
)
