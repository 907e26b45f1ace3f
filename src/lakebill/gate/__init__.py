"""Failing CI when a dbt project or a tile reads more than it did."""

from lakebill.gate.baseline import Baseline, Item
from lakebill.gate.measurement import Measurement
from lakebill.gate.policy import Policy, load_policy
from lakebill.gate.render import junit_xml, markdown_comment, print_verdict
from lakebill.gate.verdict import Change, Verdict, accept, judge

__all__ = [
    "Baseline",
    "Change",
    "Item",
    "Measurement",
    "Policy",
    "Verdict",
    "accept",
    "judge",
    "junit_xml",
    "load_policy",
    "markdown_comment",
    "print_verdict",
]
