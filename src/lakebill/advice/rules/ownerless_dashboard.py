"""A dashboard that runs, and that nobody answers for."""

import shlex
from collections.abc import Iterator

from lakebill.advice.dashboards import dashboards
from lakebill.advice.estate import Estate, MissingInputError
from lakebill.advice.finding import Draft


def ownerless_dashboard(estate: Estate) -> Iterator[Draft]:
    running = estate.shared(dashboards)
    ownerless = [dashboard for dashboard in running if not dashboard.is_owned]
    if len(ownerless) == len(running) > 0:
        raise MissingInputError("it needs some dashboards' owners, in cost/owners.toml or cost/bi/")
    for dashboard in ownerless:
        yield Draft(
            subject=dashboard.subject,
            summary="Nobody owns it.",
            evidence=[
                dashboard.activity,
                "No label, BI export or entry in the owners file gives it a team or an owner. "
                f"{len(running) - len(ownerless):,} of the {len(running):,} that run have one.",
            ],
            steps=[
                f"See who runs it: lakebill trace {shlex.quote(dashboard.id)}",
                "Name its team in cost/owners.toml. If nobody claims it, turn off its refresh.",
            ],
            gives_up="Nothing, if someone claims it.",
            about=list(dashboard.shapes),
        )
