import json

from lakebill.connections.checks import check_catalog
from lakebill.settings import load_settings
from tests.meter.fakes import FakeServers


def test_the_step_that_a_rest_catalog_refuses_is_named(tmp_path):
    refusal = {"message": "not authorized for op LIST_TABLES", "type": "Forbidden", "code": 403}
    pages = {
        "/v1/config": (200, '{"defaults": {}, "overrides": {}}'),
        "/v1/namespaces": (200, '{"namespaces": [["sales"]]}'),
        "/v1/namespaces/sales/tables": (403, json.dumps({"error": refusal})),
    }
    with FakeServers() as server:
        server.page = lambda path: pages[path.partition("?")[0]]
        properties = {"type": "rest", "uri": server.url}
        check = check_catalog(
            load_settings(state_dir=tmp_path, catalog="own", catalog_properties=properties)
        )
        server.shutdown()

    assert not check.ok
    assert "Cannot list the tables in sales" in check.detail
    assert "LIST_TABLES" in check.detail


def test_a_password_in_the_catalogs_uri_is_not_shown(tmp_path):
    properties = {"uri": "mysql://ana:hun/ter@2@localhost/iceberg"}  # and no `type`
    settings = load_settings(state_dir=tmp_path, catalog="own", catalog_properties=properties)

    assert "uri: mysql://localhost/iceberg." in check_catalog(settings).detail
