"""A dashboard that keeps refreshing, and that its BI tool says nobody has opened."""

from collections.abc import Iterator

from lakebill.advice.dashboards import dashboards
from lakebill.advice.estate import Estate, MissingInputError
from lakebill.advice.finding import Cut, Draft


def unviewed_dashboard(estate: Estate) -> Iterator[Draft]:
    running = estate.shared(dashboards)
    # Counts that are all zero mean that the tool does not count.
    if not estate.db.sql("SELECT 1 FROM content WHERE views > 0 LIMIT 1").fetchall():
        raise MissingInputError("it needs view counts, from a BI tool's export in cost/bi/")
    for dashboard in running:
        if dashboard.views == 0:
            yield Draft(
                subject=dashboard.subject,
                summary="It refreshes, and nobody views it.",
                evidence=[dashboard.activity, f"The export gives {dashboard.id} no views."],
                steps=[
                    "Turn off its automatic refresh, cache warming and schedules.",
                    "After a month without complaint, archive it.",
                ],
                gives_up="Its e-mails and alerts, which a tool may not count as views.",
                effects=[
                    Cut(shape, runs_saved=queries / shape.queries)
                    for shape, queries in dashboard.shapes.items()
                ],
            )
