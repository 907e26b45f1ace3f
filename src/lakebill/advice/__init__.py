"""Finding waste, pricing it, and writing the fix."""

from lakebill.advice.advising import Advice, advise, advise_on
from lakebill.advice.applying import fixes
from lakebill.advice.estate import Estate, MissingInputError
from lakebill.advice.finding import Added, Cut, Direct, Draft, Finding
from lakebill.advice.render import advice_document, print_advice
from lakebill.advice.shapes import Read, Shape

__all__ = [
    "Added",
    "Advice",
    "Cut",
    "Direct",
    "Draft",
    "Estate",
    "Finding",
    "MissingInputError",
    "Read",
    "Shape",
    "advice_document",
    "advise",
    "advise_on",
    "fixes",
    "print_advice",
]
