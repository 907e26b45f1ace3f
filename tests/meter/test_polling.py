import pytest

from lakebill.connections.coordinator import Coordinator
from lakebill.meter import polling


@pytest.fixture
def poll(settings, ledger, monkeypatch):
    """Each poll is a collector started afresh. It gives queries imported, and queries missed."""
    monkeypatch.setattr(polling, "_LISTING_DELAY_SECONDS", 0)

    def once():
        tally, gap = polling.poll(Coordinator(settings), ledger)
        assert (tally.duplicates, tally.rejected) == (0, 0)
        return tally.imported, gap.missed_queries if gap else 0

    return once


def test_each_query_is_fetched_once_when_it_has_ended(poll, servers):
    servers.run(40)
    servers.run(41, ended=False)
    assert poll() == (1, 0)
    assert poll() == (0, 0)
    servers.forget(40)
    servers.run(41)
    assert poll() == (1, 0)


def test_queries_that_came_and_went_between_polls_are_counted_once(poll, servers, ledger):
    servers.run(0, ended=False)
    servers.run(1)
    poll()
    servers.forget(0, 1)
    servers.run(7)
    assert poll() == (1, 6)
    assert poll() == (0, 0)
    assert ledger.connect().sql("SELECT missed_queries FROM gaps").fetchall() == [(6,)]


def test_a_query_that_is_listed_a_moment_late_is_no_gap(poll, servers, monkeypatch):
    servers.run(0)
    poll()
    servers.run(2)
    monkeypatch.setattr(polling.time, "sleep", lambda _: (servers.run(1), servers.run(4)))
    assert poll() == (2, 0)


def test_a_restart_is_a_gap_of_unknown_size(poll, servers):
    servers.run(5)
    poll()
    servers.forget(5)
    servers.run(0, series="fresh")
    assert poll() == (1, None)


def test_a_new_series_beside_the_old_one_is_no_gap(poll, servers):
    servers.run(99_999)
    poll()
    servers.run(0, series="fresh")
    assert poll() == (1, 0)


def test_a_ledger_that_starts_with_an_empty_poll_is_its_owners_alone(poll, ledger):
    assert poll() == (0, 0)
    for folder in (ledger.folder, ledger.folder / "journal"):
        assert folder.stat().st_mode & 0o777 == 0o700


def test_a_gap_is_counted_when_trinos_numbers_start_again(poll, servers):
    servers.run(99_997)
    poll()
    servers.run(100_001)
    assert poll() == (1, 3)
    servers.run(100_004)
    assert poll() == (1, 2)
