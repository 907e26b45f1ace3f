"""The fact as it stood last night, and one view of the pruned tile."""

from lakebill.lab.course import Desk, Project, Spent, retail

TILE = "sql/tiles/uk_store_week.sql"
NO_TESTS = ("--exclude-resource-type", "test")


def main(desk: Desk) -> None:
    go_back_to_last_night(desk)
    view(desk, desk.starter)


def go_back_to_last_night(desk: Desk) -> None:
    retail.on_the_eve(desk)
    deployed = desk.starter.into(desk.attempt.schema)
    desk.attempt.restore(lambda: deployed.build("build", "--select", "+fct_sales_line", *NO_TESTS))


def view(desk: Desk, project: Project) -> Spent:
    tags = ["tile=uk_store_week", "dashboard=stores"]
    return project.query("uk_store_week", project.sql(TILE), schema=desk.attempt.schema, tags=tags)
