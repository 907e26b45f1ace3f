from lakebill.files import sql_beside
from lakebill.lab import pipeline
from lakebill.lab.course import Desk

from .teams import SLOTS_WANTED


def main(desk: Desk) -> None:
    pipeline.load(desk.lab)
    for team in SLOTS_WANTED:
        sql = f"/* job={team} team={team} */\n{sql_beside(__file__, team)}"
        desk.lab.rows(sql)  # so that the CPU measured is the query's, and not the JVM's compiler's
        desk.starter.query(team, sql)
