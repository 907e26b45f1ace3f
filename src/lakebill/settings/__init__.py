"""Settings: flags, then LAKEBILL_* variables, then lakebill.toml, then a running lab's own."""

from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from lakebill.errors import LakebillError
from lakebill.files import describe_invalid, read_toml
from lakebill.settings.attribution import AttributionSettings
from lakebill.settings.lab import LabSettings
from lakebill.settings.record import RecordSettings
from lakebill.settings.stack import StackSettings

SETTINGS_FILE = Path("lakebill.toml")
STATE_DIR = Path(".lakebill")
CONNECTION_FILE = "connection.toml"
# A lab's values for these do not hold once another catalog is named.
_OF_THE_CATALOG = ("catalog_properties", "prefix", "raw_prefixes")


class Settings(RecordSettings, AttributionSettings, BaseSettings):
    """Relative paths start at the current folder. Build one with `load_settings`."""

    model_config = SettingsConfigDict(env_prefix="LAKEBILL_", env_nested_delimiter="__")

    state_dir: Path = STATE_DIR
    ledger: Path | None = None
    cost_dir: Path = Path("cost")
    plan: str | None = None

    catalog: str | None = None
    catalog_properties: dict[str, str] = Field(default={}, repr=False)
    prefix: str | None = None
    raw_prefixes: list[str] = []

    stack: StackSettings = StackSettings()
    lab: LabSettings = LabSettings()

    @property
    def ledger_dir(self) -> Path:
        return self.ledger or self.state_dir / "ledger"

    @property
    def work_dir(self) -> Path:
        """A second lab in the same folder gets its own, so that the two can run at once."""
        is_first_lab = self.state_dir.resolve() == STATE_DIR.resolve()
        own_folder = "" if is_first_lab else self.state_dir.name.lstrip(".")
        return self.lab.work_dir or Path("work", own_folder)

    @property
    def trino_heap_mib(self) -> int:
        """A full build holds every day's open file, and its rows, in memory at once."""
        day_mib = 6 + self.lab.sales_lines_per_day // 2_000
        return self.stack.trino_heap_mib or max(2_560, 900 + self.lab.days * day_mib)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        project = _optional_toml(SETTINGS_FILE)
        chosen = project | env_settings() | init_settings()
        state_dir = Path(chosen.get("state_dir", STATE_DIR))
        lab = _optional_toml(state_dir / CONNECTION_FILE)
        if chosen.get("catalog") not in (None, lab.get("catalog")):
            lab = {name: value for name, value in lab.items() if name not in _OF_THE_CATALOG}
        files = (InitSettingsSource(settings_cls, values) for values in (project, lab))
        return init_settings, env_settings, *files


def load_settings(**flags: Any) -> Settings:
    """Flags that are None were not given."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except (ValidationError, SettingsError) as error:
        problem = describe_invalid(error) if isinstance(error, ValidationError) else error
        raise LakebillError(
            f"Bad setting, {problem}. Check {SETTINGS_FILE} and the LAKEBILL_* variables."
        ) from error


def _optional_toml(path: Path) -> dict[str, Any]:
    return read_toml(path) if path.exists() else {}
