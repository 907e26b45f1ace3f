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


def config_files(policy: Policy) -> list[ConfigFile]:
    return [*_ceiling(policy), *_role_defaults(policy), *_partition_filters(policy)]


def session_properties(policy: Policy, role_name: str) -> dict[str, str]:
    """What the files would give a role's session, to try them on a Trino that lacks them."""
    properties = {}
    for catalog, schemas in policy.partition_filters.items():
        properties[f"{catalog}.{_FILTER}_schemas"] = json.dumps(schemas)
    return properties | _defaults(policy, policy.roles[role_name])


def _ceiling(policy: Policy) -> Iterator[ConfigFile]:
    if policy.max_bytes:
        line = f"query.max-scan-physical-bytes={policy.max_bytes}B\n"
        yield ConfigFile("config.properties", False, "the cap that no client can raise", line)


def _role_defaults(policy: Policy) -> Iterator[ConfigFile]:
    # Trino lets the last match win, and each rule sets every property, so one role decides.
    rules = [
        {member: _regex(patterns), "sessionProperties": _defaults(policy, role)}
        for role in reversed(policy.roles.values())
        for member, patterns in (("user", role.users), ("group", role.resource_groups))
        if patterns
    ]
    if rules:
        rules_path = "session-property-config.json"
        manager = (
            "session-property-config.configuration-manager=file\n"
            f"session-property-manager.config-file=etc/{rules_path}\n"
        )
        yield ConfigFile("session-property-config.properties", True, "loads the next", manager)
        yield ConfigFile(rules_path, True, "each role's defaults", _as_json(rules))


def _partition_filters(policy: Policy) -> Iterator[ConfigFile]:
    for catalog, schemas in policy.partition_filters.items():
        lines = "iceberg.query-partition-filter-required=true\n"
        if schemas:
            lines += f"iceberg.query-partition-filter-required-schemas={','.join(schemas)}\n"
        yield ConfigFile(f"catalog/{catalog}.properties", False, "requires the filter", lines)
    if policy.partition_filters:
        switch = {"catalog": _regex(list(policy.partition_filters)), "property": f"{_FILTER}.*"}
        by_role = [
            {"user": _regex(role.users), **switch, "allow": not role.needs_partition_filter}
            for role in policy.roles.values()
            if role.users
        ]
        rules = {
            "catalog_session_properties": [*by_role, switch | {"allow": False}, {"allow": True}]
        }
        yield ConfigFile("rules.json", False, "stops clients turning that off", _as_json(rules))


def _defaults(policy: Policy, role: Role) -> dict[str, str]:
    cap_bytes = role.max_bytes or policy.max_bytes
    is_required = json.dumps(role.needs_partition_filter)
    filters = {f"{catalog}.{_FILTER}": is_required for catalog in policy.partition_filters}
    return ({_CAP: f"{cap_bytes}B"} if cap_bytes else {}) | filters


def _regex(patterns: Sequence[str]) -> str:
    return "|".join(".*".join(map(re.escape, pattern.split("*"))) for pattern in patterns)


def _as_json(document: object) -> str:
    return json.dumps(document, indent=2) + "\n"
