import pytest

from lakebill import meter
from lakebill.errors import LakebillError
from lakebill.meter import watcher
from lakebill.meter.counters import parse_counters
from tests.meter.fakes import query_id


def recorded(ledger):
    return ledger.connect().sql("SELECT query_id, run_id FROM queries ORDER BY 1").fetchall()


def test_a_run_alone_has_its_queries_and_the_stores_counters(settings, servers, ledger):
    servers.run(0, ago_seconds=-60)  # by a coordinator's clock that runs ahead
    servers.requests.update(GET=500)
    with meter.record(settings, "nightly") as run:
        servers.run(1, tags=["tile=x", run.tag])
        servers.run(2, tags=[run.tag])
        servers.requests.update(GET=7, PUT=2, POST=2, COPY=1)

    spent = meter.totals(ledger, run.id)
    assert (spent.name, spent.succeeded, spent.queries) == ("nightly", True, 2)
    assert (spent.scanned_bytes, spent.written_bytes, spent.cpu_seconds) == (2000, 60, 1.0)
    assert spent.requests == {"GET": 7, "PUT": 5, "LIST": 0, "DELETE": 0}
    assert (spent.store_read_bytes, spent.store_written_bytes) == (700, 0)


@pytest.mark.parametrize("ended", [True, False])
def test_on_a_busy_cluster_neither_others_queries_nor_their_requests_count(
    settings, servers, ledger, ended
):
    with meter.record(settings, "nightly") as run:
        servers.run(1, tags=[run.tag])
        servers.run(2, tags=[f"{run.tag}0"], ended=ended, user="someone else")
        servers.requests.update(GET=7)

    assert recorded(ledger) == [(query_id(1), run.id)]
    spent = meter.totals(ledger, run.id)
    assert (spent.requests, spent.store_read_bytes) == (None, None)


def test_a_run_with_no_tagged_query_says_what_to_add_to_the_profile(settings, servers):
    with pytest.raises(LakebillError) as raised, meter.record(settings, "nightly"):
        servers.run(1)
    assert """client_tags: ["{{ env_var('LAKEBILL_RUN', 'dbt') }}"]""" in str(raised.value)


def test_a_run_that_sent_no_query_is_not_blamed_on_the_tag(settings, servers):
    servers.run(0)
    with pytest.raises(LakebillError, match="No query reached"), meter.record(settings, "nightly"):
        pass


def test_a_command_that_fails_is_told_about_the_tag_too(settings, servers, capsys):
    with meter.record(settings, "nightly") as run:
        servers.run(1)
        run.succeeded = False  # as after one failing dbt test
    assert "client_tags" in capsys.readouterr().err


def test_queries_that_lost_the_tag_on_the_way_are_pointed_out(settings, servers, capsys):
    with meter.record(settings, "nightly") as run:
        servers.run(1, tags=[run.tag])
        servers.run(2, tags=["a_models_own_tag"])
    assert query_id(2) in capsys.readouterr().err


def test_a_run_that_bypasses_trino_needs_none(settings, servers, ledger):
    no_trino = settings.model_copy(update={"trino_url": None})
    with meter.record(no_trino, "load", expect_queries=False) as run:
        servers.requests.update(PUT=3)
    spent = meter.totals(ledger, run.id)
    assert (spent.queries, spent.scanned_bytes, spent.requests["PUT"]) == (0, 0, 3)


def test_a_failed_run_is_recorded_and_its_own_error_is_raised(settings, servers, ledger):
    with pytest.raises(ZeroDivisionError), meter.record(settings, "nightly") as run:
        servers.run(1, tags=[run.tag])
        raise ZeroDivisionError
    spent = meter.totals(ledger, run.id)
    assert (spent.succeeded, spent.queries) == (False, 1)


def test_losing_trino_fails_the_run_rather_than_understating_it(settings, servers, ledger):
    with pytest.raises(LakebillError, match="HTTP 500"), meter.record(settings, "nightly") as run:
        servers.answer = (500, "")
    assert not meter.totals(ledger, run.id).succeeded


def test_a_query_left_running_is_reported(settings, servers, monkeypatch, capsys):
    monkeypatch.setattr(watcher, "_STRAGGLER_SECONDS", 0)
    with meter.record(settings, "nightly") as run:
        servers.run(1, tags=[run.tag], ended=False)
    assert f"lack 1 of its queries, such as {query_id(1)}" in capsys.readouterr().err


def test_a_store_that_restarted_leaves_requests_unknown(settings, servers, ledger):
    servers.requests.update(GET=500)
    with meter.record(settings, "nightly") as run:
        servers.run(1, tags=[run.tag])
        servers.requests["GET"] = 3
    assert meter.totals(ledger, run.id).requests is None


def test_a_restart_shows_even_when_the_counters_have_caught_up():
    page = 'SeaweedFS_s3_request_total{{type="GET"}} {}\nprocess_start_time_seconds {}\n'
    before = parse_counters(page.format(5, "1.7e+09"))
    assert parse_counters(page.format("1e+06", "1.7e+09")).since(before).requests["GET"] == 999_995
    assert parse_counters(page.format(9, "1.8e+09")).since(before) is None


def test_another_servers_metrics_are_refused():
    with pytest.raises(LakebillError, match="not SeaweedFS"):
        parse_counters("minio_s3_requests_total 4\n")
