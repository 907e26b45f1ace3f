import re
import stat

import pytest
import yaml

from lakebill import stack
from lakebill.errors import LakebillError
from lakebill.settings import load_settings
from lakebill.stack import config
from lakebill.stack.site import Identity, Site
from lakebill.stack.sources import pinned_versions, template_dir


def properties(text):
    return dict(line.split("=", 1) for line in text.splitlines() if re.match(r"\w.*=", line))


def differing(one, other):
    return {name for name in one | other if one.get(name) != other.get(name)}


def test_runtimes_differ_only_in_addresses_and_catalog(new_lab):
    identity = Identity(runtime="local")
    local = config.render(Site(new_lab(), identity))
    compose = config.render(Site(new_lab(), identity.model_copy(update={"runtime": "compose"})))
    differences = {
        name
        for service in ("seaweedfs", "trino")
        for file, text in local[service].items()
        for name in differing(properties(text), properties(compose[service][file]))
        if not re.match(r"iceberg\.(\w+-)?catalog\.", name)
    }
    assert differences == {
        *("ip.bind", "metricsIp", "node.bind-ip", "s3.endpoint", "tracing.exporter.endpoint"),
        "http-event-listener.connect-ingest-uri",
    }


def test_the_two_trino_catalogs_differ_only_in_their_cache(new_lab):
    files = config.render(Site(new_lab(), Identity(runtime="local")))["trino"]
    cold, warm = (properties(files[f"catalog/{n}.properties"]) for n in ("lake", "lake_cached"))
    assert differing(cold, warm) == {"iceberg.metadata-cache.enabled"}
    assert cold["iceberg.metadata-cache.enabled"] == "false"


def test_seaweedfs_sends_no_telemetry(new_lab):
    options = config.render(Site(new_lab(), Identity(runtime="local")))["seaweedfs"]["options"]
    assert properties(options)["master.telemetry"] == "false"


def test_labs_share_no_credential():
    one, other = (Identity(runtime="compose").model_dump() for _ in range(2))
    same = {name for name in one if one[name] == other[name]}
    assert same == {"format_version", "runtime", "first_port", "second_worker", "outside_polaris"}


@pytest.mark.parametrize("state_dir", [".lakebill", 'a "quoted" café \\ $HOME'])
def test_settings_read_the_private_connection_file(new_lab, state_dir):
    site = Site(new_lab(state_dir), Identity(runtime="local", first_port=19_000))
    config.write_connection(site)

    settings = load_settings(state_dir=site.settings.state_dir)
    assert settings.trino_url == "http://lakebill@127.0.0.1:19000/lake"
    assert settings.catalog_properties == config.catalog_properties(site)
    assert stat.S_IMODE((settings.state_dir / "connection.toml").stat().st_mode) == 0o600


def test_a_labs_own_stack_folder_wins(new_lab, tmp_path):
    stack.write_lab(tmp_path)
    (tmp_path / "stack/trino/log.properties").write_text("io.trino=WARN")
    files = config.render(Site(new_lab(), Identity(runtime="local")))["trino"]
    assert files["log.properties"] == "io.trino=WARN\n"


def test_a_stray_dollar_names_its_file(new_lab, tmp_path):
    stack.write_lab(tmp_path)
    (tmp_path / "stack/trino/jvm.config").write_text("-Dprice=$nothing")
    with pytest.raises(LakebillError, match=r"jvm\.config has a \$ .*nothing"):
        config.render(Site(new_lab(), Identity(runtime="local")))


def test_a_variable_overrides_a_pinned_version(monkeypatch):
    monkeypatch.setenv("LAKEBILL_TRINO_VERSION", "484")
    assert pinned_versions().of("trino") == "484"


def test_compose_pins_every_image_and_publishes_on_loopback_only():
    services = yaml.safe_load((template_dir() / "compose.yaml").read_text())["services"].values()
    for service in services:
        assert re.search(r":\$\{(\w+)", service["image"])[1] in pinned_versions()
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", ()))


def test_a_lab_from_a_newer_release_is_refused(new_lab):
    settings = new_lab()
    Site(settings, Identity.model_construct(runtime="local", format_version=2)).save()
    with pytest.raises(LakebillError, match="newer lakebill"):
        stack.status(settings)
