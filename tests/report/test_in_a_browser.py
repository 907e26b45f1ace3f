"""The page in headless Chromium, wide and narrow, with every branch clicked open."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from lakebill import report
from tests.report.conftest import MARKUP

pytestmark = pytest.mark.browser

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--allow-file-access-from-files",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),  # it will not start as root otherwise
]


def inspect(folder):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    assert chromium, "Install Chromium, and put it on PATH."
    harness = Path(shutil.copy(Path(__file__).with_name("inspect.html"), folder))
    command = [chromium, *FLAGS, f"--user-data-dir={folder / 'browser'}", "--dump-dom"]
    done = subprocess.run([*command, harness.as_uri()], capture_output=True, text=True, timeout=120)
    return json.loads(html.unescape(re.search('id="found">(.*?)</pre>', done.stdout)[1]))


def test_the_page_fits_works_offline_and_shows_names_as_text(shop, page_of, tmp_path):
    page_of(report.build(shop.settings()))

    for view in inspect(tmp_path):
        assert view["firstScreen"] == ["total", "who", "best"]
        assert {"plans", "days", "drill", "graph", "storage", "demand"} <= set(view["sections"])
        assert view["overflowPixels"] == 0
        assert view["clickShowsSql"]
        assert (view["foreignElements"], view["resources"]) == (0, 0)
        assert view["text"].count(MARKUP) >= 3
        assert (view["figures"], view["striped"]) == (["normal", "italic"], [False, True])
