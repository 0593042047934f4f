# SPDX-License-Identifier: GPL-2.0-or-later
"""What a released version wrote still opens. Each report-*.json is of a made-up node."""
import json
from pathlib import Path

import pytest

from .report import Report

RELEASED = sorted(Path(__file__).parent.glob("report-*.json"))


@pytest.fixture(params=RELEASED, ids=lambda path: path.stem)
def path(request):
    return request.param


def test_report_keeps_its_facts_findings_and_fields(railhead, path):
    old, new = Report.parse(path.read_text()), railhead.check(path)
    assert old.problems and new.problems == old.problems
    assert set(old.json) <= set(new.json)
    assert {key: new.json[key] for key in ("facts", "policy", "rails", "verdict")} == \
        {key: old.json[key] for key in ("facts", "policy", "rails", "verdict")}
    assert {finding["check"] for finding in old.findings} <= \
        {finding["check"] for finding in new.findings}


def test_report_counts_in_a_fleet(railhead, path):
    fleet = json.loads(railhead.run("fleet", path, "--json").out)
    assert ([node["verdict"] for node in fleet["nodes"]], fleet["unread"]) == \
        ([json.loads(path.read_text())["verdict"]], [])
