"""The workshop: chapters that an attendee solves and the lab checks."""

from lakebill.lab.course.desk import Desk
from lakebill.lab.course.project import Project, Spent

__all__ = ["Desk", "Project", "Spent"]
