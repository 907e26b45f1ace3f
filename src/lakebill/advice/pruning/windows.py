"""The recent days that a run has to look at, and how its project can say which those are."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil

from sqlglot import exp

from lakebill.advice.estate import Estate
from lakebill.advice.pruning.comparisons import comparisons_in
from lakebill.advice.pruning.lateness import LEAST_COMMITS, Lateness, in_days, lateness_of
from lakebill.advice.pruning.queries import Queries
from lakebill.advice.pruning.ranges import literal_day
from lakebill.advice.pruning.timelines import Timeline
from lakebill.advice.shapes import Shape
from lakebill.advice.sources import template_of_node
from lakebill.patching import NoSafePatchError, SqlTemplate, has_jinja
from lakebill.pricing.month import DAYS_OF_WORK
from lakebill.units import utc_now

LEAST_RUNS_A_MONTH = 8  # what runs less often is the occasional full run, and needs no window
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
    margins: Mapping[str, int]  # the days that it is made of, by what they are for
    clock: Clock | None  # None if neither the calendar nor the project follows the table
    today: date

    @property
    def days(self) -> int:
        return sum(self.margins.values())

    @property
    def length(self) -> str:
        return in_days(self.days)

    @property
    def start(self) -> date:
        return self.today - timedelta(self.days)

    @property
    def evidence(self) -> list[str]:
        unseen = f"Nothing records how late rows arrive, so {ASSUMED_LATE_DAYS} days is assumed."
        parts = ", ".join(f"{days} for {what}" for what, days in self.margins.items() if days)
        return [
            self.lateness.evidence if self.lateness else unseen,
            f"The window is {self.length} back: {parts}.",
        ]

    def first_day(self, days: str = "") -> str:
        """For SQL that may have Jinja in it."""
        variable = self.clock.variable if self.clock else None
        today = f"date '{{{{ {variable} }}}}'" if variable else "current_date"
        return f"{today} - interval '{days or self.days}' day"

    def condition(self, column: str, days: str = "") -> str:
        return f"{column} >= {self.first_day(days)}"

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
        if not (self.lateness and self.lateness.is_established):
            raise NoSafePatchError(
                f"under {LEAST_COMMITS} commits show how late rows arrive, so check the window"
            )


def window_of(estate: Estate, shape: Shape, line: Timeline) -> Window:
    # A variable's value is the one that the shape ran with. The calendar's is today's.
    variables = estate.shared(_variable_clocks) if estate.node_of(shape) else []
    newest, now = line.newest(shape.ran_at.date()), utc_now().date()
    ages = {clock: (clock.today - newest).days for clock in variables}
    ages[Clock(now)] = (now - line.newest(now)).days
    ages = {clock: days for clock, days in ages.items() if abs(days) <= MAX_STALE_DAYS}
    clock, lateness = next(iter(ages), None), lateness_of(estate, line)
    margins = {
        "late rows": lateness.days if lateness else ASSUMED_LATE_DAYS,
        "the age of the newest": max([0, *ages.values()]),
        "the time between runs": ceil(round(DAYS_OF_WORK / max(shape.runs_per_month, 1), 1)) or 1,
    }
    return Window(line, lateness, margins, clock, clock.today if clock else newest)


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
