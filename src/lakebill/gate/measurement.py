"""One pass of the gate over a project: a would-be baseline, and what judging it also needs."""

from dataclasses import dataclass, field

from lakebill.gate.baseline import Baseline


@dataclass(frozen=True)
class Measurement:
    found: Baseline  # an item that should have run, and did not, has no figures
    upstream: dict[str, set[str]] = field(default_factory=dict)  # all the models behind an item
    unselected: set[str] = field(default_factory=set)  # in the project, and not to be judged
    failures: list[str] = field(default_factory=list)  # nodes and tiles that failed to run or pass
    notes: list[str] = field(default_factory=list)
