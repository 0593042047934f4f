# SPDX-License-Identifier: GPL-2.0-or-later
"""One result for each case in scenarios/. Only the selected cases run."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lab import rig, scenario

RAILHEAD = Path(os.environ.get("RAILHEAD", rig.REPOSITORY / "build/railhead")).resolve()
OUT = Path(os.environ.get("LAB_OUT", rig.FOLDER / "out")).resolve()
GUESTS = int(os.environ.get("LAB_GUESTS", min(len(os.sched_getaffinity(0)), 4)))


@pytest.fixture(scope="module")
def guests(request):
    """Starts the guests, and maps each scenario to the future of its results."""
    selected = {}
    for item in request.session.items:
        if getattr(item, "function", None) is test_case:
            name, case = item.callspec.params["name"], item.callspec.params["case"]
            selected.setdefault(name, []).append(case)
    if set(selected) != {"rig"} and not RAILHEAD.exists():
        pytest.fail(f"{RAILHEAD} is missing: run make", pytrace=False)
    built = rig.prepare()
    pool = ThreadPoolExecutor(GUESTS)
    # The long ones go first, so that no guest is left running alone at the end.
    yield {name: pool.submit(scenario.run, built, OUT / name, name, selected[name], RAILHEAD)
           for name in sorted(selected, key=lambda name: -len(selected[name]))}
    pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize("name, case", scenario.find_cases())
def test_case(guests, name, case):
    result = guests[name].result()[case]
    if not result.passed:
        pytest.fail(result.log, pytrace=False)
