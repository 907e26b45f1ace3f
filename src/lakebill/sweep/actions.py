"""Carrying out a plan: into quarantine, back out of it, or gone for good. Each can be repeated."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout

from lakebill.connections.store import StoredObject
from lakebill.errors import LakebillError
from lakebill.settings import Settings
from lakebill.storage.survey import open_survey
from lakebill.storage.warehouse import open_warehouse
from lakebill.sweep.judge import DoubtError, Left
from lakebill.sweep.plan_file import Planned, read_plan
from lakebill.sweep.quarantine import Journal, Quarantine
from lakebill.sweep.recheck import Recheck


@dataclass(frozen=True)
class Outcome:
    action: str  # apply, restore or purge
    plan: Path
    objects: int = 0  # now in quarantine, restored or purged
    bytes: int = 0
    freed_bytes: int | None = 0  # None if the store will not say whether it keeps versions
    rescued: int = 0  # objects that proved to be needed, and were put back
    left: list[Left] = field(default_factory=list)
    refused: str | None = None


def apply(settings: Settings, path: Path) -> Outcome:
    """Move to quarantine whatever in the plan is still garbage."""
    return _carry_out(settings, Outcome("apply", path), _apply)


def restore(settings: Settings, path: Path) -> Outcome:
    """Put everything in the plan's quarantine back."""
    return _carry_out(settings, Outcome("restore", path), _restore)


def purge(settings: Settings, path: Path) -> Outcome:
    """Delete the plan's quarantine for good, after restoring whatever a table now needs."""
    return _carry_out(settings, Outcome("purge", path), _purge)


def _apply(outcome: Outcome, quarantine: Quarantine, recheck: Recheck) -> Outcome:
    try:
        now = recheck()
        uncopied = [each.stored for each in now.cleared if each.uri not in now.quarantined]
        failures = quarantine.copy_in(uncopied, outcome.plan.read_bytes())
        now = recheck()  # copying takes time, and this is the last look before deleting
        quarantine.remove_originals(
            [each.uri for each in now.cleared if each.uri in now.in_place and now.is_copied(each)]
        )
        now = recheck()  # for a commit that landed between that look and the deletion
    except DoubtError as doubt:
        rescued, failures = quarantine.put_back(quarantine.contents())
        return replace(outcome, rescued=len(rescued), refused=_refusal([str(doubt), *failures]))
    rescued, stuck = quarantine.put_back(now.wrongly_quarantined)
    moved = [each for each in now.cleared if each.uri not in now.in_place]
    return replace(
        _counting(outcome, moved),
        rescued=len(rescued),
        left=now.left,
        refused=_refusal(failures + stuck),
    )


def _restore(outcome: Outcome, quarantine: Quarantine, _: Recheck) -> Outcome:
    copies = quarantine.contents()
    restored, failures = quarantine.put_back(copies)
    return replace(
        _counting(outcome, map(copies.__getitem__, restored)), refused=_refusal(failures)
    )


def _purge(outcome: Outcome, quarantine: Quarantine, recheck: Recheck) -> Outcome:
    if not quarantine.contents():
        return outcome
    try:
        now = recheck(whole_prefix=True)
    except DoubtError as doubt:
        return replace(outcome, refused=str(doubt))
    rescued, failures = quarantine.put_back(now.wrongly_quarantined)
    doomed = [each for each in now.cleared if now.is_copied(each)]
    quarantine.discard([each.uri for each in doomed], "purge")
    # An apply that was killed leaves some originals in place, and those free nothing.
    outcome = _counting(outcome, (each for each in doomed if each.uri not in now.in_place))
    freed_bytes = {False: outcome.bytes, True: 0, None: None}[quarantine.keeps_versions()]
    return replace(
        outcome,
        freed_bytes=freed_bytes,
        rescued=len(rescued),
        left=now.left,
        refused=_refusal(failures),
    )


def _carry_out(
    settings: Settings, outcome: Outcome, act: Callable[[Outcome, Quarantine, Recheck], Outcome]
) -> Outcome:
    plan, journal = read_plan(outcome.plan), Journal(outcome.plan)
    warehouse = open_warehouse(settings.model_copy(update={"prefix": plan.prefix}), plan.catalogs)
    quarantine = Quarantine(warehouse, plan.id, journal)
    try:
        with (
            FileLock(f"{outcome.plan}.lock", timeout=0),
            open_survey(warehouse, read=quarantine.read_through) as survey,
        ):
            journal.note(f"start {outcome.action}", quarantine=quarantine.folder)
            outcome = act(outcome, quarantine, Recheck(plan, survey, quarantine))
            quarantine.tidy()
            journal.note(
                f"finish {outcome.action}",
                objects=outcome.objects,
                bytes=outcome.bytes,
                freed_bytes=outcome.freed_bytes,
                refused=outcome.refused,
            )
    except Timeout:
        raise LakebillError(
            f"Another lakebill is working on {outcome.plan}. Wait for it to finish."
        ) from None
    except (LakebillError, OSError) as error:
        with suppress(LakebillError, OSError):  # the log's own disk may be what failed
            journal.note(f"fail {outcome.action}", error=str(error))
        raise LakebillError(
            f"{str(error).rstrip('.')}. "
            f"The {outcome.action} stopped part-way: run it again, or --restore."
        ) from error
    return outcome


def _counting(outcome: Outcome, objects: Iterable[Planned | StoredObject]) -> Outcome:
    sizes = [each.size_bytes for each in objects]
    return replace(outcome, objects=len(sizes), bytes=sum(sizes))


def _refusal(failures: list[str]) -> str | None:
    if not failures:
        return None
    return failures[0] + (f" (and {len(failures) - 1:,} more failures)" if failures[1:] else "")
