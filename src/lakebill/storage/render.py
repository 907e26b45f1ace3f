"""An audit as text and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from decimal import Decimal

from lakebill.storage.result import WAYS_OUT, Audit, Holding, Tariff, expirable, grouped, total
from lakebill.terminal import print_table, say
from lakebill.units import UNKNOWN, format_bytes, format_count, format_money, format_share

ALWAYS_SHOWN = ("current", "history", "metadata", "orphan", "ownerless")
NO_TABLE = "(no table)"


def print_audit(audit: Audit, tariff: Tariff | None = None, limit: int = 10) -> None:
    views = format_count(audit.view_count)
    say(f"{audit.prefix}, measured. Tables: {audit.table_count:,}. Views: {views}.")
    print_classes(audit, tariff)
    namespaces = [(name or NO_TABLE, held) for name, held in audit.namespaces.items()]
    tables = [(f"{ns}.{name}", held) for (ns, name), held in audit.tables.items() if name]
    _print_largest("namespace", namespaces, tariff, limit)
    _print_largest("table or folder", tables, tariff, limit)
    _print_expiry(audit, tariff)
    _print_small_files(audit, limit)
    say()
    if tariff:
        say(f"Costs are modelled on the {tariff.plan} plan. Only an inventory shows cold tiers.")
    if audit.requests:
        counts = ", ".join(f"{count:,} {name}" for name, count in audit.requests.items())
        say(f"This audit made {counts} requests.")
    for name, why in audit.unmeasured.items():
        say(f"Not measured, {name}: {why}")
    for doubt in audit.doubts[:limit]:
        say(f"Doubt: {doubt}.")
    if audit.doubts:
        say(f"Doubts: {len(audit.doubts):,}. Until they are settled, orphan and ownerless")
        say("may include live files, and a sweep will refuse.")


def print_classes(audit: Audit, tariff: Tariff | None = None) -> None:
    by_class, all_bytes = grouped(audit.holdings, lambda held: held.class_name), audit.total.bytes

    def figures(holdings: list[Holding]) -> list[str]:
        amount = total(holdings)
        share = format_share(amount.bytes, all_bytes)
        counts = [format_bytes(amount.bytes), share, format_count(amount.objects)]
        return counts + _cost_cell(tariff, holdings)

    headers = ["class", "bytes", "share", "objects", *_cost_header(tariff), "way out"]
    rows = []
    for name, way_out in WAYS_OUT.items():
        if name in audit.unmeasured:
            rows.append([name, *[UNKNOWN] * (len(headers) - 2), way_out])
        elif name in by_class or name in ALWAYS_SHOWN:
            rows.append([name, *figures(by_class.get(name, [])), way_out])
    say()
    rows.append(["total", *figures(audit.holdings), ""])
    print_table(headers, rows, text_columns=(0, len(headers) - 1))


def _print_largest(
    title: str, groups: Sequence[tuple[str, list[Holding]]], tariff: Tariff | None, limit: int
) -> None:
    if not groups:
        return
    if rest := groups[limit:]:
        others = [holding for _, holdings in rest for holding in holdings]
        groups = [*groups[:limit], (f"({len(rest):,} more)", others)]

    def row(name: str, holdings: list[Holding]) -> list[str]:
        by_class = grouped(holdings, lambda holding: holding.class_name)
        parts = [total(by_class.get(each, ())).bytes for each in ALWAYS_SHOWN]
        amount = total(holdings)
        sizes = [*parts, amount.bytes - sum(parts), amount.bytes]
        cells = [format_bytes(size) if size else "-" for size in sizes]
        return [name, *cells, format_count(amount.objects), *_cost_cell(tariff, holdings)]

    say()
    print_table(
        [title, *ALWAYS_SHOWN, "rest", "total", "objects", *_cost_header(tariff)],
        [row(*group) for group in groups],
    )


def _print_expiry(audit: Audit, tariff: Tariff | None) -> None:
    freed = expirable(audit.holdings)
    days = audit.expire_after.total_seconds() / 86_400
    saving = _expiry_saving(tariff, audit.holdings) if freed.bytes else None
    say()
    say(
        f"Expiring snapshots older than {days:.3g} days would free {format_bytes(freed.bytes)} "
        f"in {freed.objects:,} objects"
        + (f", {tariff.currency} {format_money(saving)} a month" if tariff and saving else "")
        + " (modelled)."
    )


def _print_small_files(audit: Audit, limit: int) -> None:
    if audit.small_files:
        say()
        print_table(
            ["worth compacting", "small files", "average", "files after"],
            [
                [
                    f"{small.namespace}.{small.table}",
                    format_count(small.files),
                    format_bytes(small.bytes / small.files),
                    format_count(small.files_after_compaction),
                ]
                for small in audit.small_files[:limit]
            ],
        )


def _cost_header(tariff: Tariff | None) -> list[str]:
    return [f"{tariff.currency}/month"] if tariff else []


def _cost_cell(tariff: Tariff | None, holdings: list[Holding]) -> list[str]:
    return [format_money(tariff.of(holdings))] if tariff else []


def _expiry_saving(tariff: Tariff | None, holdings: list[Holding]) -> Decimal | None:
    freed = (replace(each, amount=each.expirable) for each in holdings if each.expirable.objects)
    return tariff.of(freed) if tariff else None


def audit_as_json(audit: Audit, tariff: Tariff | None = None) -> dict[str, object]:
    def figures(holdings: list[Holding]) -> dict[str, object]:
        return asdict(total(holdings)) | {"monthly_cost": tariff.of(holdings) if tariff else None}

    def breakdown(holdings: list[Holding]) -> dict[str, object]:
        classes = grouped(holdings, lambda holding: holding.class_name)
        return figures(holdings) | {
            "classes": {name: figures(held) for name, held in classes.items()},
            "expirable": expirable(holdings),
        }

    by_class = grouped(audit.holdings, lambda holding: holding.class_name)
    unknown = dict.fromkeys(figures([]))
    return {
        "audit_id": audit.id,
        "audited_at": audit.audited_at,
        "prefix": audit.prefix,
        "table_count": audit.table_count,
        "view_count": audit.view_count,
        "plan": tariff and tariff.plan,
        "currency": tariff and tariff.currency,
        "total": figures(audit.holdings),
        "classes": {
            name: (unknown if name in audit.unmeasured else figures(by_class.get(name, [])))
            | {"way_out": way_out}
            for name, way_out in WAYS_OUT.items()
        },
        "namespaces": [
            {"namespace": name} | breakdown(held) for name, held in audit.namespaces.items()
        ],
        "tables": [
            {"namespace": namespace, "table": table} | breakdown(held)
            for (namespace, table), held in audit.tables.items()
        ],
        "expiry": asdict(expirable(audit.holdings))
        | {
            "older_than_seconds": audit.expire_after.total_seconds(),
            "monthly_saving": _expiry_saving(tariff, audit.holdings),
        },
        "small_files": audit.small_files,
        "unmeasured": audit.unmeasured,
        "doubts": audit.doubts,
        "requests": audit.requests,
    }
