"""Trino's configuration for byte caps by role, and for required partition filters."""

from lakebill.guardrails.policy import Policy, Role, read_policy
from lakebill.guardrails.trino_config import ConfigFile, config_files, session_properties

__all__ = ["ConfigFile", "Policy", "Role", "config_files", "read_policy", "session_properties"]
