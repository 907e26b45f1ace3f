"""Showing that two queries, or two versions of a dbt model, give the same answer.

`lakebill.prove.models` has `prove_model`. It imports dbt, so it is imported apart.
"""

from lakebill.prove.proving import prove
from lakebill.prove.render import masked, print_costs, print_proof, print_verdict
from lakebill.prove.requests import with_requests
from lakebill.prove.result import Proof, SampleRow, Side
from lakebill.prove.rows import Comparison, compare

__all__ = [
    "Comparison",
    "Proof",
    "SampleRow",
    "Side",
    "compare",
    "masked",
    "print_costs",
    "print_proof",
    "print_verdict",
    "prove",
    "with_requests",
]
