"""A policy as Trino's configuration files, or as one session's properties."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lakebill.guardrails.policy import Policy, Role

_CAP = "query_max_scan_physical_bytes"
_FILTER = "query_partition_filter_required"


@dataclass(frozen=True)
class ConfigFile:
    path: str  # under Trino's etc/
    is_whole: bool  # or else it is added to the file that is there
    purpose: str
    text: str

    @property
    def name(self) -> str:
        """A part is named so that copying the folder over etc/ cannot replace the whole."""
        return self.path if self.is_whole else f"{self.path}.add"

    @property
    def instruction(self) -> str:
        return f"{'save as' if self.is_whole else 'add to'} etc/{self.path}"


def config_files(policy: Policy) -> list[ConfigFile]:
    return [*_ceiling(policy), *_session_defaults(policy), *_partition_filters(policy)]


def session_properties(policy: Policy, role_name: str) -> dict[str, str]:
    """What the files would hold a role to, for trying them on a Trino that lacks them."""
    properties = _cap(policy, policy.roles[role_name])
    for catalog, schemas in policy.partition_filters.items():
        properties[f"{catalog}.{_FILTER}"] = "true"
        properties[f"{catalog}.{_FILTER}_schemas"] = json.dumps(schemas)
    return properties


def _ceiling(policy: Policy) -> Iterator[ConfigFile]:
    if policy.max_bytes:
        line = f"query.max-scan-physical-bytes={policy.max_bytes}B\n"
        yield ConfigFile("config.properties", False, "the cap that no client can raise", line)


def _session_defaults(policy: Policy) -> Iterator[ConfigFile]:
    """Trino asks its access rules about a default too, so a client may always change one."""
    rules = [
        {member: _regex(patterns), "sessionProperties": _cap(policy, role)}
        for role in reversed(policy.roles.values())  # in Trino's file, the last match wins
        for member, patterns in (("user", role.users), ("group", role.resource_groups))
        if patterns and policy.max_bytes
    ]
    if policy.exempt_users and policy.partition_filters:
        off = {f"{catalog}.{_FILTER}": "false" for catalog in policy.partition_filters}
        rules.append({"user": _regex(policy.exempt_users), "sessionProperties": off})
    if rules:
        rules_path = "session-property-config.json"
        manager = (
            "session-property-config.configuration-manager=file\n"
            f"session-property-manager.config-file=etc/{rules_path}\n"
        )
        yield ConfigFile("session-property-config.properties", True, "loading the roles", manager)
        yield ConfigFile(rules_path, True, "each role's cap, and the exempt", _as_json(rules))


def _partition_filters(policy: Policy) -> Iterator[ConfigFile]:
    for catalog, schemas in policy.partition_filters.items():
        lines = "iceberg.query-partition-filter-required=true\n"
        if schemas:
            lines += f"iceberg.query-partition-filter-required-schemas={','.join(schemas)}\n"
        yield ConfigFile(f"catalog/{catalog}.properties", False, "requiring the filter", lines)
    if policy.partition_filters:
        switch = {"catalog": _regex(list(policy.partition_filters)), "property": f"{_FILTER}.*"}
        rules = [switch | {"allow": False}, {"allow": True}]
        if policy.exempt_users:
            rules.insert(0, {"user": _regex(policy.exempt_users), **switch, "allow": True})
        section = _as_json({"catalog_session_properties": rules})
        yield ConfigFile("rules.json", False, "who may turn that off", section)


def _cap(policy: Policy, role: Role) -> dict[str, str]:
    cap_bytes = role.max_bytes or policy.max_bytes
    return {_CAP: f"{cap_bytes}B"} if cap_bytes else {}


def _regex(patterns: Sequence[str]) -> str:
    return "|".join(".*".join(map(re.escape, pattern.split("*"))) for pattern in patterns)


def _as_json(document: object) -> str:
    return json.dumps(document, indent=2) + "\n"
