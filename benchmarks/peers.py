"""Installing another tool, to time it beside lakebill."""

import subprocess
import sys
from pathlib import Path


def peer_python(folder: Path, *requirements: str) -> Path:
    """The interpreter of an environment that has only these packages."""
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--allow-existing", "-p", sys.executable, folder], check=True)
    subprocess.run([*uv, "pip", "install", "-p", folder, *requirements], check=True)
    return folder / "bin" / "python"
