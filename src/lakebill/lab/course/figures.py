"""The figures in a chapter's text, each written as `**43.1 MiB**<!--name-->`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from lakebill.errors import LakebillError

_FIGURE = re.compile(r"\*\*(?P<text>[^*]+)\*\*<!--(?P<name>[\w.-]+)-->")
_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")


@dataclass(frozen=True)
class Figure:
    text: str
    tolerance: float  # the share by which each of its numbers may differ from run to run

    def agrees_with(self, printed: str) -> bool:
        return _NUMBER.split(printed) == _NUMBER.split(self.text) and all(
            abs(one - other) <= max(other * Decimal(self.tolerance), _rounding(other))
            for one, other in zip(_numbers(printed), _numbers(self.text), strict=True)
        )


def stale(text: str, measured: Mapping[str, Figure]) -> list[str]:
    """A line for each figure in the text that the run does not bear out."""
    return [
        f"{printed['name']} reads {printed['text']}, and measures {figure.text}"
        for printed in _FIGURE.finditer(text)
        if not (figure := _measured(printed, measured)).agrees_with(printed["text"])
    ]


def rewrite(text: str, measured: Mapping[str, Figure]) -> str:
    return _FIGURE.sub(
        lambda printed: f"**{_measured(printed, measured).text}**<!--{printed['name']}-->", text
    )


def _measured(printed: re.Match[str], measured: Mapping[str, Figure]) -> Figure:
    if printed["name"] not in measured:
        raise LakebillError(
            f"The text has a figure {printed['name']!r} that the run did not give. "
            "Call desk.figure with that name in step.py or check.py."
        )
    return measured[printed["name"]]


def _numbers(text: str) -> list[Decimal]:
    return [Decimal(number.replace(",", "")) for number in _NUMBER.findall(text)]


def _rounding(number: Decimal) -> Decimal:
    """One in the last decimal place, which the least change can flip. Counts are exact."""
    places = len(str(number).partition(".")[2])
    return Decimal(1).scaleb(-places) if places else Decimal(0)
