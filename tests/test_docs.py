"""The manual's links lead somewhere, and its commands are ones that flared has."""

import re
import shlex

import pytest
import typer.main

from flared.cli import app
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CODE = re.compile(r"```.*?```", re.DOTALL)

pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda it: it.name)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", CODE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings}


def test_links_lead_to_a_file_and_a_heading(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", CODE.sub("", page.read_text()))

    broken = [
        f"{path}#{anchor}"
        for path, anchor in links
        for target in [page.parent / path if path else page]
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]

    assert broken == []


def unknown_words(line):
    command, unknown = typer.main.get_command(app), []
    words = iter(shlex.split(line, comments=True))
    for word in words:
        options = {name for it in command.params for name in (*it.opts, *it.secondary_opts)}
        subcommands = getattr(command, "commands", {})
        if word.startswith("--"):
            unknown += [word] * (word.partition("=")[0] not in {*options, "--help"})
            if word == "--config":
                next(words)
        elif word in subcommands:
            command = subcommands[word]
        elif not command.name:
            unknown.append(word)
    return unknown


def test_commands_and_their_options_exist(page):
    text = page.read_text().replace("\\\n", " ")
    lines = re.findall(
        r"(?:^|\$ |`|sudo |bin/)flared ([a-z-][^`|&>\n]*)", "\n".join(CODE.findall(text)), re.M
    )
    lines += re.findall(r"`flared ([a-z-][^`|\n]*)`", CODE.sub("", text))

    assert {line: found for line in lines if (found := unknown_words(line))} == {}
