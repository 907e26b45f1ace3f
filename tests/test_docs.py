"""The manual keeps up with the commands."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from lakebill.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = get_command(app).commands


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example_and_a_place_in_the_readme(name):
    assert f"lakebill {name}" in f"{COMMANDS[name].help} {COMMANDS[name].epilog}"
    assert f"`{name}`" in PAGES[0].read_text() or f"`make {name}`" in PAGES[0].read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_links_only_to_files_that_exist(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())

    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_links_only_to_headings_that_exist(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.+)", path.read_text().lower(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}

    links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text())

    assert [
        (file, anchor)
        for file, anchor in links
        if anchor not in anchors(page.parent / (file or page.name))
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_shows_only_options_that_exist(page):
    shown = re.findall(r"(?:^|`)lakebill (\w+)([^`\n#|]*)", page.read_text(), re.MULTILINE)
    used = {
        (name, option)
        for name, rest in shown
        if name in COMMANDS
        for option in re.findall(r" (--[a-z-]+)", rest.partition(" -- ")[0])
    }
    known = {
        (name, option)
        for name, command in COMMANDS.items()
        for parameter in command.params
        for option in (*parameter.opts, *parameter.secondary_opts, "--help")
    }

    assert used - known == set()


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()
    ] == []
