"""When two floats count as equal. The rule is that of Python's math.isclose."""

import math
from dataclasses import dataclass

from lakebill.errors import LakebillError

RELATIVE = 1e-9
_REAL_RELATIVE = 2**-22  # two steps of a 32-bit float
_ROUGH_STEP = 1_000  # tolerances


@dataclass(frozen=True)
class Tolerance:
    """Its SQL is about pairs of a double and whether that was a real."""

    relative: float = RELATIVE
    absolute: float = 0

    def __post_init__(self) -> None:
        if not (0 <= self.relative < 1 and 0 <= self.absolute < math.inf):
            raise LakebillError(
                "--float-tolerance must be from 0 to under 1, and --absolute-tolerance 0 or more."
            )

    def __str__(self) -> str:
        return f"{self.relative:g} of their size" + f" or {self.absolute:g}" * bool(self.absolute)

    def is_close(self, a: str, b: str) -> str:
        size = f"greatest(abs({a}[1]), abs({b}[1]))"
        allowed = f"greatest({self._relative(a)} * {size}, {self.absolute:.17e})"
        return f"abs({a}[1] - {b}[1]) <= {allowed}"

    def roughly(self, x: str) -> str:
        """A number that close floats nearly always share."""
        step = f"greatest(least({_ROUGH_STEP} * {self._relative(x)}, 0.5), 1e-12)"
        near_zero = max(_ROUGH_STEP * self.absolute, 1e-300)
        steps = f"round((ln(abs({x}[1]) + {near_zero:e}) - ln({near_zero:e})) / {step})"
        return f"sign({x}[1]) * {steps} + 0e0"

    def _relative(self, x: str) -> str:
        for_real = self.relative and max(self.relative, _REAL_RELATIVE)
        return f"IF({x}[2], {for_real:.17e}, {self.relative:.17e})"
