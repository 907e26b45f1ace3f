"""The fact and its dimensions, and one view of the tile as it was written."""

from lakebill.lab.course import Desk, Project, Spent, retail

TILE = "sql/tiles/uk_store_week.sql"


def main(desk: Desk) -> None:
    retail.make_fact(desk)
    dates = desk.starter.sql("models/marts/dim_date.sql")
    desk.lab.trino(desk.schema).run(f"CREATE TABLE dim_date AS {dates}")
    view(desk, desk.starter)


def view(desk: Desk, project: Project) -> Spent:
    tags = ["tile=uk_store_week", "dashboard=stores"]
    return project.query("uk_store_week", project.sql(TILE), schema=desk.schema, tags=tags)
