"""What a chain of date functions makes of a stored time: which periods, on whose calendar."""

from dataclasses import dataclass, replace

from sqlglot import exp

from lakebill.patching import NoSafePatchError

TIME_KINDS = ("date", "timestamp", "timestamptz")  # as Iceberg names them
_UNITS = ("day", "week", "month", "quarter", "year")
_SORTABLE_FORMATS = {"%Y-%m-%d": "day", "%Y-%m": "month"}
_NO_RANGE = "lakebill cannot write what it computes as a range of the column"
_Type = exp.DataType.Type


@dataclass(frozen=True)
class Grain:
    form: str  # how it gives a period: one of TIME_KINDS, `year`, or a format of text
    unit: str | None = None  # None while it is still an instant
    zone: str | None = None  # None if the column has none
    is_rounded: bool = False  # to the millisecond first, as Trino does to what it formats


def grain_of(value: exp.Expr, kind: str) -> Grain:
    """`value` is computed from one column of an Iceberg table, whose type is `kind`."""
    value = value.unnest()
    if isinstance(value, exp.Column):
        if kind == "string":
            raise NoSafePatchError(
                "the column is text, which sorts by date only if every value has the same format"
            )
        if kind not in TIME_KINDS:
            raise NoSafePatchError(_NO_RANGE)
        # Iceberg stores no zone with an instant, so Trino reads each as UTC in every session.
        return Grain(kind, "day" if kind == "date" else None, "UTC" if kind[-1] == "z" else None)

    name = value.name.lower() if isinstance(value, exp.Anonymous) else ""
    arguments = value.expressions if name else [value.this, value.args.get("zone")]
    if isinstance(value, exp.Extract):
        arguments = [value.expression]
    if not arguments or not isinstance(arguments[0], exp.Expr) or not arguments[0].find(exp.Column):
        raise NoSafePatchError(_NO_RANGE)
    inner = grain_of(arguments[0], kind)
    if inner.form in TIME_KINDS:
        if isinstance(value, exp.AtTimeZone) or name == "at_timezone":
            return _in_zone(inner, arguments[-1])
        if grain := _coarsened(inner, value, name):
            return grain
    raise NoSafePatchError(_NO_RANGE)


def _in_zone(inner: Grain, zone: exp.Expr | None) -> Grain:
    if inner.form != "timestamptz":
        raise NoSafePatchError(
            "the column has no time zone, so what it means depends on each session's"
        )
    if inner.unit or not zone or not zone.is_string:
        raise NoSafePatchError("its time zone is not one fixed name, applied first")
    return replace(inner, zone=zone.name)


def _coarsened(inner: Grain, value: exp.Expr, name: str) -> Grain | None:
    cast_to = value.to if isinstance(value, exp.Cast) else exp.DataType(this=_Type.UNKNOWN)
    is_fine = inner.unit in (None, "day")
    if isinstance(value, exp.Date) or cast_to.is_type(_Type.DATE):
        return replace(inner, form="date", unit=inner.unit or "day")
    if isinstance(value, exp.TimestampTrunc | exp.DateTrunc) and is_fine:
        unit = value.text("unit").lower()
        return replace(inner, unit=unit) if unit in _UNITS else None
    is_year = isinstance(value, exp.Extract) and value.name.lower() == "year"
    if (is_year or isinstance(value, exp.Year)) and is_fine:
        return replace(inner, form="year", unit="year")
    if isinstance(value, exp.TimeToStr) and is_fine:
        text = value.text("format")
        unit = _SORTABLE_FORMATS.get(text, "")
        return replace(inner, form=text, unit=unit, is_rounded=not inner.unit) if unit else None
    is_text = cast_to.is_type(_Type.VARCHAR) or name == "to_iso8601"
    return replace(inner, form="%Y-%m-%d") if is_text and inner.form == "date" else None
