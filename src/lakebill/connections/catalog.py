"""Opening an Iceberg catalog: the lab's, or any in PyIceberg's own configuration."""

from typing import TYPE_CHECKING

from strictyaml.ruamel.error import MarkedYAMLError  # type: ignore[import-untyped]

from lakebill.connections.calls import first_line
from lakebill.errors import LakebillError
from lakebill.settings import Settings

if TYPE_CHECKING:
    from pyiceberg.catalog import Catalog


def open_catalog(settings: Settings, name: str | None = None, **overrides: str) -> "Catalog":
    is_own = name in (None, settings.catalog or "default")
    name, properties = name or settings.catalog, settings.catalog_properties if is_own else {}
    try:
        from pyiceberg.catalog import load_catalog  # importing it reads .pyiceberg.yaml

        return load_catalog(name, **properties | overrides)
    except MarkedYAMLError as error:
        raise LakebillError(
            f"Fix line {error.problem_mark.line + 1} of .pyiceberg.yaml: {error.problem}."
        ) from None
    except Exception as error:  # each kind of catalog raises its own client's errors
        # PyIceberg's words for this name an option of its own command.
        cause = "it is not configured" if "URI missing" in str(error) else first_line(error)
        raise LakebillError(
            f"Cannot open the catalog {name or 'default'!r}: {cause}. In a lab, run "
            "`lakebill up`; elsewhere, put it in .pyiceberg.yaml, or pass --catalog with a "
            "name from there."
        ) from error
