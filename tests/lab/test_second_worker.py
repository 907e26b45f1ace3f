"""The meters on a cluster of two nodes, which share each query's work."""

import pytest

from lakebill import meter, showback
from lakebill.connections.trino import Trino
from tests.lab.runner import new_lab

pytestmark = pytest.mark.accept

SMALL = {"days": 28, "sales_lines_per_day": 2_000}
TWO_NODES = {"LAKEBILL_STACK__RUNTIME": "local", "LAKEBILL_STACK__SECOND_WORKER": "true"}
RUNS = ("start/daily/build", "start/tile/uk_store_week", "optimised/daily/build")


@pytest.fixture(scope="module")
def one_node_bytes(tmp_path_factory):
    with new_lab(tmp_path_factory.mktemp("one"), **SMALL) as lab:
        lab.variables["LAKEBILL_STACK__RUNTIME"] = "local"
        lab.json("lab")
        return lab.scanned_bytes()


@pytest.fixture(scope="module")
def lab(one_node_bytes, tmp_path_factory):  # in that order, since the labs take the same ports
    with new_lab(tmp_path_factory.mktemp("two"), **SMALL) as lab:
        lab.variables |= TWO_NODES
        assert all(one["same_answer"] for one in lab.json("lab")["optimisations"])
        assert meter.await_requests(lab.settings)
        yield lab


def test_both_nodes_read_from_the_store(lab):
    trino = Trino(lab.settings)
    query_id = trino.run("SELECT sum(quantity) FROM start.fct_sales_line").query_id

    assert trino.run(f"""
        SELECT count(DISTINCT node_id) FROM system.runtime.tasks
        WHERE query_id = '{query_id}' AND physical_input_bytes > 0""").rows == [(2,)]


def test_each_model_test_and_tile_reads_what_it_does_on_one_node(lab, one_node_bytes):
    scanned_bytes = lab.scanned_bytes()

    worst = max(abs(scanned_bytes[key] / size - 1) for key, size in one_node_bytes.items() if size)
    print(f"{len(one_node_bytes)} figures, at worst {worst:.3%} apart")
    assert scanned_bytes == pytest.approx(one_node_bytes, rel=0.01)


@pytest.mark.parametrize("run", RUNS)
def test_spenders_sum_to_the_run_and_traces_to_the_stores_counters(lab, run):
    run_id = lab.ledger.run_id(run)
    totals, lines = meter.totals(lab.ledger, run_id), meter.reconcile(lab.ledger, run_id)

    spenders = showback.spenders(lab.ledger, run_id)
    assert sum(spender.scanned_bytes for spender in spenders) == totals.scanned_bytes > 0
    traced = sum(sum(line.requests.values()) for line in lines if line.made_by != "remainder")
    print(f"{run}: {traced} requests traced, {sum(totals.requests.values())} counted")
    assert totals.request_meter == "counter"
    assert traced == sum(totals.requests.values())


def test_the_worker_can_be_taken_away_again(lab):
    lab.variables["LAKEBILL_STACK__SECOND_WORKER"] = "false"
    assert lab("up").returncode == 0

    trino = Trino(lab.settings)
    assert trino.run("SELECT count(*) FROM system.runtime.nodes").rows == [(1,)]
    assert trino.run("SELECT count(line_id) > 0 FROM start.fct_sales_line").rows == [(True,)]
