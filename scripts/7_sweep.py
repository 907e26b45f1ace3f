"""Delete what nothing owns, and stop making more.

No Iceberg procedure can reach a dropped table's folder: there is no table to call it on.
"""

from datetime import timedelta

from lakebill import stack, storage, sweep
from lakebill.lab import pipeline, upkeep, waste
from lakebill.lab.bench import Lab
from lakebill.lab.claims import ClaimError, claim, claim_savings
from lakebill.lab.notebook import Optimisation
from lakebill.lab.states import START
from lakebill.terminal import say
from lakebill.units import format_bytes

# Safe only because nothing else writes to the lab. Production needs days: the default is seven.
GRACE = timedelta(0)


def main(lab: Lab) -> None:
    pipeline.build(lab, START)
    waste.plant(lab)
    pipeline.rewind(lab, *lab.notebook.built - lab.notebook.at_run_day)  # undo step 6's trials
    tables_before = upkeep.fingerprint(lab)
    before, disk_before_bytes = storage.audit(lab.settings), stack.disk_bytes(lab.settings)

    sweep_the_bucket(lab)
    upkeep.expire_snapshots(lab)
    lab.notebook.unfinished_sweep = None
    disk_deleted_bytes = stack.disk_bytes(lab.settings)
    stack.vacuum(lab.settings)

    after = storage.audit(lab.settings)
    say("\nAfter the sweep, and with old snapshots expired:")
    storage.print_classes(after)
    say(
        f"\nThe store's disk (measured): {format_bytes(disk_before_bytes)} at first, "
        f"{format_bytes(disk_deleted_bytes)} after the quarantine's copies and the deletes, "
        f"{format_bytes(stack.disk_bytes(lab.settings))} once vacuumed."
    )
    fix_the_cause(lab, after.classes["ownerless"])

    same_tables = upkeep.fingerprint(lab) == tables_before
    claim_savings(
        lab, Optimisation("storage swept", stored(before), stored(after), same_tables, "bucket")
    )


def sweep_the_bucket(lab: Lab) -> None:
    say()
    plan = sweep.plan(lab.settings, grace=GRACE, sole_owner=True)
    if plan.path is None:
        raise ClaimError(f"The sweep refused, and deleted nothing: {plan.refused}.")
    sweep.print_plan(plan)
    say("\nThe lab does that for you now, and then purges the quarantine.")

    lab.notebook.waste_planted, lab.notebook.unfinished_sweep = set(), plan.path
    lab.save()
    for carry_out in (sweep.apply, sweep.purge):
        outcome = carry_out(lab.settings, plan.path)
        claim(not outcome.refused, f"the plan still held ({outcome.refused})")
        sweep.print_outcome(outcome)


def fix_the_cause(lab: Lab, spared: storage.Amount) -> None:
    """The sweep spares files with no metadata beside them, such as an interrupted build's."""
    waste.run_sandbox_job(lab, clean_up=waste.drop_with_files)
    left = storage.audit(lab.settings).classes["ownerless"].objects - spared.objects
    say(
        "\nThe sandbox job dropped its tables and left their files. It now deletes them too. "
        f"Run again, it leaves {left} objects owner-less.\n"
        "dbt's nightly views each left a file as well. The optimised project makes none."
    )
    claim(left == 0, "the fixed job leaves nothing owner-less")


def stored(audit: storage.Audit) -> int:
    return sum(usage.bytes for usage in audit.classes.values())
