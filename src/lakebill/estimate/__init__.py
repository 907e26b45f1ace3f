"""Predicting bytes: before a statement runs, on BigQuery's meter, and at a larger volume."""

from lakebill.estimate.dry_run import Estimator
from lakebill.estimate.growth import Growth
from lakebill.estimate.recorded import Metered, meter_recorded
from lakebill.estimate.render import Cost, estimate_document, print_estimate, print_metered
from lakebill.estimate.result import Bytes, Estimate, TableEstimate
from lakebill.estimate.scaling import Projection, Projector

__all__ = [
    "Bytes",
    "Cost",
    "Estimate",
    "Estimator",
    "Growth",
    "Metered",
    "Projection",
    "Projector",
    "TableEstimate",
    "estimate_document",
    "meter_recorded",
    "print_estimate",
    "print_metered",
]
