"""Objects that no table references."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Direct, Draft
from lakebill.advice.holdings import Held, require_audit
from lakebill.units import format_bytes

_SWEEP = "`lakebill sweep --apply PLAN` quarantines them, and `--purge PLAN` deletes them for good."
# For each class: what it is, the steps, and what they give up.
_CLASSES = {
    "ownerless": (
        "They are left from tables that no catalog lists.",
        [
            "Check that no other catalog writes under this prefix, then plan their removal with "
            "`lakebill sweep --sole-owner`.",
            _SWEEP,
            "Make whatever drops these tables purge their files too.",
        ],
        "Registering a dropped table again from its files.",
    ),
    "orphan": (
        "They are in tables' folders, and no snapshot references them.",
        ["Plan their removal with `lakebill sweep`.", _SWEEP],
        "Nothing. The sweep's grace period spares writes that are still in progress.",
    ),
    "multipart": (
        "They are parts of uploads that never finished.",
        ["Give the bucket a lifecycle rule with AbortIncompleteMultipartUpload."],
        "Resuming an upload that is older than the rule allows.",
    ),
}
_LARGEST_NAMED = 3


def unowned_storage(estate: Estate) -> Iterator[Draft]:
    groups: dict[tuple[str, str | None], list[Held]] = defaultdict(list)
    for held in require_audit(estate):
        if held.object_class in _CLASSES:
            groups[held.object_class, held.namespace].append(held)
    for (object_class, namespace), group in groups.items():
        summary, steps, gives_up = _CLASSES[object_class]
        subject = f"{object_class} files" + (f" in {namespace}" if namespace else "")
        named = [held for held in group if held.table_name][:_LARGEST_NAMED]
        largest = ", ".join(f"{held.name} ({format_bytes(held.size_bytes)})" for held in named)
        yield Draft(
            subject=subject,
            summary=summary,
            evidence=[
                f"Measured by the audit of {group[0].audited_at:%Y-%m-%d}: "
                f"{format_bytes(sum(held.size_bytes for held in group))} in "
                f"{sum(held.objects for held in group):,} objects.",
                *([f"The largest: {largest}."] if largest else []),
            ],
            steps=steps,
            gives_up=gives_up,
            effects=[Direct(subject, sum((h.monthly_cost(estate) for h in group), Decimal(0)))],
        )
