"""Changes to a user's own SQL and YAML that leave every other byte of the file as it was."""

from lakebill.patching.locating import SqlFiles
from lakebill.patching.model_config import set_config
from lakebill.patching.patch import Edit, NoSafePatchError, Patch, TextFile
from lakebill.patching.properties import GenericTest, add_where
from lakebill.patching.template import SqlTemplate, has_jinja, renders_as

__all__ = [
    "Edit",
    "GenericTest",
    "NoSafePatchError",
    "Patch",
    "SqlFiles",
    "SqlTemplate",
    "TextFile",
    "add_where",
    "has_jinja",
    "renders_as",
    "set_config",
]
