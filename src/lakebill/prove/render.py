"""A proof for people. For scripts, it prints as JSON as it is."""

from dataclasses import replace

from lakebill.prove.result import Proof, Side
from lakebill.sqltext import mask_emails
from lakebill.terminal import print_table, say
from lakebill.units import format_bytes, format_count


def masked(proof: Proof) -> Proof:
    """Without the e-mail addresses in its sample."""
    sample = [
        replace(row, values=[value and mask_emails(value) for value in row.values])
        for row in proof.sample
    ]
    return replace(proof, sample=sample)


def print_proof(proof: Proof) -> None:
    print_verdict(proof)
    print_costs(proof)


def print_verdict(proof: Proof) -> None:
    say(f"{proof.verdict}: {proof.reason}")
    if proof.sample:
        # In the order of their values, a changed row's two versions usually come together.
        rows = sorted(proof.sample, key=lambda row: (row.values[0] or "", row.side == "after"))
        say()
        print_table(
            ["only", *proof.columns],
            ([row.side, *("NULL" if v is None else v for v in row.values)] for row in rows),
            text_columns=range(len(proof.columns) + 1),
        )


def print_costs(proof: Proof) -> None:
    def figures(side: Side) -> list[str]:
        seconds = (format_count(value, 2) for value in (side.cpu_seconds, side.wall_seconds))
        scanned = format_bytes(side.scanned_bytes)
        return [format_count(side.rows), scanned, format_count(side.requests), *seconds]

    if proof.before.query_ids:
        say()
        print_table(
            ["one run (measured)", "rows", "scanned", "requests", "CPU s", "latency s"],
            [["before", *figures(proof.before)], ["after", *figures(proof.after)]],
        )
    notes = list(proof.notes)
    if proof.scanned_bytes:
        pinned = f"{len(proof.snapshots)} table{'s' * (len(proof.snapshots) != 1)}"
        notes.append(f"The proof read {format_bytes(proof.scanned_bytes)}, with {pinned} pinned.")
    if notes:
        say("\n" + "\n".join(notes))
