import json
import os
import time
from datetime import timedelta

import pytest
from filelock import FileLock

from lakebill import sweep
from lakebill.connections.store import StoreError
from lakebill.errors import LakebillError
from tests.lakes.lake import rows
from tests.ledger.full_disk import files_limited_to


class Killed(BaseException):
    pass


@pytest.fixture
def littered(lake):
    """The lake with an orphan and a dropped table, and those files."""
    return lake, {lake.orphan(lake.create("t"))} | lake.drop(lake.create("dropped"))


def contents(lake):
    return {uri: lake.stores.read(uri) for uri in lake.files()}


def intercept(monkeypatch, lake, method, replacement):
    """Run `replacement(real, *arguments)` in place of the store's next such call."""
    kind = type(lake.store)
    real, pending = getattr(kind, method), [replacement]

    def once(store, *arguments):
        try:
            instead = pending.pop()
        except IndexError:
            return real(store, *arguments)
        return instead(lambda *given: real(store, *given), *arguments)

    monkeypatch.setattr(kind, method, once)


def die_half_way(real, *arguments):
    if len(arguments) == 1:
        real(arguments[0][: len(arguments[0]) // 2 + 1])
    raise Killed


def test_apply_is_undone_by_restore_and_only_purge_frees(littered):
    lake, garbage = littered
    before, plan = contents(lake), lake.plan()
    assert contents(lake) == before

    applied = sweep.apply(lake.settings, plan.path)
    assert (applied.objects, applied.bytes, applied.freed_bytes) == (len(garbage), plan.bytes, 0)
    assert not garbage & lake.files()
    assert lake.audit().classes["quarantine"].objects == len(garbage) + 1  # and the plan's copy

    assert sweep.restore(lake.settings, plan.path).bytes == plan.bytes
    assert contents(lake) == before
    assert sweep.purge(lake.settings, plan.path).objects == 0

    plan = lake.plan()
    sweep.apply(lake.settings, plan.path)
    freed_bytes = sweep.purge(lake.settings, plan.path).freed_bytes
    assert freed_bytes == sum(len(before[uri]) for uri in garbage)
    assert lake.files() == before.keys() - garbage

    log = plan.path.with_name(f"{plan.path.name}.log").read_text().splitlines()
    events = {line["event"]: line for line in map(json.loads, log)}
    assert set(events["remove originals"]["uris"]) == set(events["purge"]["uris"]) == garbage
    assert events["finish purge"]["freed_bytes"] == freed_bytes


@pytest.mark.parametrize(
    ("killed", "during", "then"),
    [
        (sweep.apply, "copy", sweep.apply),
        (sweep.apply, "delete", sweep.apply),
        (sweep.apply, "delete", sweep.restore),
        (sweep.restore, "delete", sweep.restore),
        (sweep.purge, "delete", sweep.purge),
    ],
)
def test_killed_half_way_it_resumes_or_restores(littered, monkeypatch, killed, during, then):
    lake, garbage = littered
    before, plan = contents(lake), lake.plan()
    if killed is not sweep.apply:
        sweep.apply(lake.settings, plan.path)
    intercept(monkeypatch, lake, during, die_half_way)
    with pytest.raises(Killed):
        killed(lake.settings, plan.path)

    assert then(lake.settings, plan.path).refused is None
    if then is sweep.restore:
        assert contents(lake) == before
    else:
        sweep.purge(lake.settings, plan.path)
        assert lake.files() == before.keys() - garbage


@pytest.mark.parametrize("moment", ["copy", "delete", "before purge"])
def test_a_commit_at_any_moment_keeps_its_files(lake, monkeypatch, moment):
    table = lake.create("t")
    slow = table.transaction()
    slow.append(rows(1))
    plan = lake.plan()

    def commit_first(real, *arguments):
        slow.commit_transaction()
        return real(*arguments)

    if moment != "before purge":
        intercept(monkeypatch, lake, moment, commit_first)
    outcome = sweep.apply(lake.settings, plan.path)
    if moment == "before purge":
        slow.commit_transaction()
        assert lake.plan().refused
        outcome = sweep.purge(lake.settings, plan.path)
    assert (outcome.objects, outcome.rescued) == (0, 0 if moment == "copy" else 3)
    assert table.scan().to_arrow().num_rows == 2


def test_a_doubt_undoes_an_apply_and_stops_a_purge(local_lake, monkeypatch):
    lake = local_lake
    table = lake.create("t")
    orphan, plan = lake.orphan(table), lake.plan()

    def add_a_broken_table():
        lake.put(lake.create("broken", commits=0).metadata_location, b"{")

    intercept(monkeypatch, lake, "delete", lambda real, uris: (real(uris), add_a_broken_table()))
    assert "ns.broken cannot be read" in sweep.apply(lake.settings, plan.path).refused
    assert orphan in lake.files()

    lake.catalog.drop_table("ns.broken")
    sweep.apply(lake.settings, plan.path)
    add_a_broken_table()
    assert "ns.broken cannot be read" in sweep.purge(lake.settings, plan.path).refused
    assert sweep.restore(lake.settings, plan.path).objects == 1


def test_an_edited_plan_can_spare_files_but_never_add_them(local_lake, tmp_path):
    lake = local_lake
    table = lake.create("t")
    spared, swept = sorted([lake.orphan(table), lake.orphan(table)])
    outside = lake.put(f"{lake.prefix}-sibling/data/a.parquet")
    added = [*lake.data_files(table), lake.put("ns/t/data/notes.txt"), outside]
    plan = lake.plan()
    document = json.loads(plan.path.read_text())
    model = document["objects"].pop(0)
    for stored in map(lake.store.stat, added):
        found = {"size_bytes": stored.size_bytes, "modified_at": stored.modified_at.isoformat()}
        document["objects"].append(model | found | {"uri": stored.uri})
    plan.path.write_text(json.dumps(document))
    assert sweep.apply(lake.settings, plan.path).objects == 1
    assert lake.store.stat(swept) is None
    assert all(map(lake.store.stat, [spared, *added]))


def test_what_was_written_since_the_plan_is_left(local_lake):
    lake = local_lake
    rewritten = lake.orphan(lake.create("t"))
    lake.drop(lake.create("dropped"))
    plan = lake.plan()
    time.sleep(0.02)  # a file's time comes from a coarser clock
    lake.put(rewritten, b"other"), lake.put("ns/dropped/data/new.parquet")
    outcome = sweep.apply(lake.settings, plan.path)
    assert (outcome.objects, sum(left.objects for left in outcome.left)) == (0, plan.objects)


def test_restore_never_writes_over_a_newer_file(lake):
    orphan, plan = lake.orphan(lake.create("t")), lake.plan()
    sweep.apply(lake.settings, plan.path)
    lake.put(orphan, b"newer")
    assert f"another file is now at {orphan}" in sweep.restore(lake.settings, plan.path).refused
    assert {b"stray", b"newer"} <= set(contents(lake).values())


def test_an_object_that_cannot_be_copied_stays_and_is_reported(local_lake, monkeypatch):
    table = local_lake.create("t")
    orphans, plan = {local_lake.orphan(table), local_lake.orphan(table)}, local_lake.plan()

    def deny(*_):
        raise StoreError("it is archived")

    intercept(monkeypatch, local_lake, "copy", deny)
    outcome = sweep.apply(local_lake.settings, plan.path)
    assert (outcome.objects, outcome.refused) == (1, "it is archived")
    assert len(orphans & local_lake.files()) == 1


def test_one_plan_has_one_worker(local_lake):
    local_lake.create("t")
    plan = local_lake.plan()
    with FileLock(f"{plan.path}.lock"), pytest.raises(LakebillError, match="Another lakebill"):
        sweep.apply(local_lake.settings, plan.path)


def test_the_default_grace_is_seven_days_and_covers_a_whole_dropped_folder(local_lake):
    lake = local_lake
    table = lake.create("t")
    young, old = lake.orphan(table), lake.orphan(table)
    quiet, recent = lake.drop(lake.create("quiet")), lake.drop(lake.create("recent"))
    for uri in lake.files():
        age = timedelta(days=6.9 if uri in (young, min(recent)) else 7.1)
        os.utime(uri, (0, time.time() - age.total_seconds()))
    assert [each.uri for each in sweep.plan(lake.settings).planned] == [old]
    assert {each.uri for each in sweep.plan(lake.settings, sole_owner=True).planned} == {
        old
    } | quiet


def test_a_full_disk_is_named_and_leaves_the_log_in_whole_lines(local_lake):
    local_lake.orphan(local_lake.create("t"))
    plan = local_lake.plan()
    with pytest.raises(LakebillError, match="Cannot write the plan"), files_limited_to(50):
        local_lake.plan()
    with pytest.raises(LakebillError, match=r"the log .* stopped part-way"), files_limited_to(50):
        sweep.apply(local_lake.settings, plan.path)

    assert sweep.apply(local_lake.settings, plan.path).objects == 1
    lines = plan.path.with_suffix(".json.log").read_text().splitlines()
    assert json.loads(lines[0])["event"] == "start apply"
