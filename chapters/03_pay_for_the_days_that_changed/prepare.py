"""The warehouse as it stood last night, and one daily run of the project as it starts."""

from collections import Counter

from lakebill.lab.course import Desk, Project, Spent, retail


def main(desk: Desk) -> None:
    run_the_day(desk, desk.starter.into(desk.attempt.schema))


def run_the_day(desk: Desk, project: Project) -> Spent:
    """On the tables that the starter built, as when a change is deployed."""
    retail.on_the_eve(desk)
    deployed = desk.starter.into(desk.attempt.schema)
    desk.attempt.restore(lambda: deployed.build("build", "--exclude-resource-type", "test"))
    retail.deliver(desk)
    return project.dbt("build", "--exclude-resource-type", "seed", name="daily build")


def bytes_by_part(build: Spent) -> Counter[str]:
    parts: Counter[str] = Counter()
    for node in build.nodes():
        model_part = "merges" if node.name.startswith("fct_") else "reports"
        parts["tests" if node.kind == "test" else model_part] += node.scanned_bytes or 0
    return parts
