# SPDX-License-Identifier: GPL-2.0-or-later
"""The manual's links lead somewhere, and it says what to do about every check."""
import json
import re

from .runner import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them of the headings."""
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_relative_link_resolves():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((.*?)\)", prose(page))
             if "://" not in link]
    assert links
    assert [f"{page.name}: {link}" for page, link in links if not leads_somewhere(page, link)] == []


def test_readme_links_every_page():
    links = re.findall(r"\]\((.*?\.md)", prose(PAGES[0]))
    assert {REPOSITORY / link for link in links} == set(PAGES[1:])


def checks_with_a_row(page):
    cells = re.findall(r"^\| (`.*?) \|", (REPOSITORY / "docs" / page).read_text(), re.M)
    return set(re.findall(r"`(\w+\.\w+)`", " ".join(cells)))


def test_every_check_of_a_node_has_its_advice(railhead):
    """Even one that only warns can drain a node, through `checks.fail`."""
    checks = {check["id"] for check in json.loads(railhead.output("explain", "--json"))
              if not check["id"].startswith("image.")}
    with_traffic = {check for check in checks if check.startswith("accept.")}
    assert checks_with_a_row("runbook.md") == checks - with_traffic
    assert checks_with_a_row("delivery.md") >= with_traffic
