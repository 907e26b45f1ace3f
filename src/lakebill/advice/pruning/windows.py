"""The recent days that a run has to look at, and how its project can say which those are."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil

from sqlglot import exp

from lakebill.advice.estate import Estate
from lakebill.advice.pruning.comparisons import comparisons_in
from lakebill.advice.pruning.lateness import Lateness, lateness_of
from lakebill.advice.pruning.queries import Queries
from lakebill.advice.pruning.ranges import literal_day
from lakebill.advice.pruning.timelines import Timeline
from lakebill.advice.shapes import Shape
from lakebill.advice.sources import template_of_node
from lakebill.patching import NoSafePatchError, SqlTemplate, has_jinja
from lakebill.pricing.month import DAYS_OF_WORK

ASSUMED_LATE_DAYS = 7
MAX_STALE_DAYS = 2  # between a clock and the newest rows, for it to be the one that they follow
MAX_CLOCK_MODELS = 20


@dataclass(frozen=True)
class Clock:
    """What day a run takes it to be."""

    today: date
    variable: str | None = None  # Jinja that gives it, such as var("run_date"); else current_date


@dataclass(frozen=True)
class Window:
    line: Timeline
    lateness: Lateness | None
    days: int
    clock: Clock | None  # None if neither the calendar nor the project follows the table
    today: date

    @property
    def start(self) -> date:
        return self.today - timedelta(self.days)

    @property
    def evidence(self) -> list[str]:
        late_days = self.lateness.days if self.lateness else ASSUMED_LATE_DAYS
        unseen = f"Nothing records how late rows arrive, so {late_days} days is assumed."
        return [
            self.lateness.evidence if self.lateness else unseen,
            f"The window is {self.days} days back: {late_days} for late rows, and "
            f"{self.days - late_days} for the time between runs.",
        ]

    def condition(self, column: str, days: str = "") -> str:
        """For SQL that may have Jinja in it."""
        variable = self.clock.variable if self.clock else None
        today = f"date '{{{{ {variable} }}}}'" if variable else "current_date"
        return f"{column} >= {today} - interval '{days or self.days}' day"

    def in_config(self, column: str) -> str:
        """As a Jinja string, for config()."""
        quoted = column.replace("\\", "\\\\").replace('"', '\\"')
        variable = self.clock.variable if self.clock else None
        today = f"date '\" ~ {variable} ~ \"'" if variable else "current_date"
        return f"\"{quoted} >= {today} - interval '{self.days}' day\""

    def require_clock(self) -> None:
        if not self.clock:
            raise NoSafePatchError(
                f"the newest rows of {self.line.table} are from {self.today}, and no dbt variable "
                "says which day a run is for"
            )

    def require_lateness(self) -> None:
        if not self.lateness:
            raise NoSafePatchError("the window rests on an assumed lateness, which needs checking")


def window_of(estate: Estate, shape: Shape, line: Timeline) -> Window:
    newest, lateness = line.newest(shape.ran_at.date()), lateness_of(estate, line)
    variables = estate.shared(_variable_clocks) if estate.node_of(shape) else []
    clocks = (*variables, Clock(shape.ran_at.date()))
    clock = next((c for c in clocks if abs((c.today - newest).days) <= MAX_STALE_DAYS), None)
    between_runs = ceil(round(DAYS_OF_WORK / max(shape.runs_per_month, 1), 1)) or 1
    days = (lateness.days if lateness else ASSUMED_LATE_DAYS) + between_runs
    return Window(line, lateness, days, clock, clock.today if clock else newest)


def _variable_clocks(estate: Estate) -> list[Clock]:
    """The variables that tell incremental models which day to load."""
    queries, clocks, models = estate.shared(Queries), list[Clock](), 0
    for shape in estate.shapes:
        node = estate.node_of(shape)
        is_likely = node and node.materialized == "incremental" and "var(" in (node.raw_code or "")
        if node and is_likely and shape.scanned_bytes and (query := queries.of(shape)):
            with suppress(NoSafePatchError):
                clocks += _clocks_in(template_of_node(estate, node), query.lineage.query.tree)
            if (models := models + 1) == MAX_CLOCK_MODELS:
                break
    return clocks


def _clocks_in(model: SqlTemplate, ran: exp.Expr) -> Iterator[Clock]:
    for comparison in comparisons_in(ran):
        with suppress(NoSafePatchError):
            written = model.counterpart(comparison.node, ran)
            for day, literal in zip(_dates(comparison.node), _dates(written), strict=False):
                text = model.text_of(literal.this)[1:-1] if has_jinja(literal) else ""
                variable = text.removeprefix("{{").removesuffix("}}").strip(" -")
                is_lone_variable = variable.startswith("var(") and "}}" not in variable
                if is_lone_variable and variable.endswith(")") and (today := literal_day(day)):
                    # With one kind of quote, it can go inside the other kind as it is.
                    yield Clock(today, variable if "'" in variable else variable.replace('"', "'"))


def _dates(node: exp.Expr) -> list[exp.Expr]:
    return [cast for cast in node.find_all(exp.Cast, exp.Date, bfs=False) if cast.this.is_string]
