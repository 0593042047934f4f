# SPDX-License-Identifier: GPL-2.0-or-later
"""One result for each case in scenarios/. Only the selected cases run."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lab import rig, scenario

RAILHEAD = Path(os.environ.get("RAILHEAD", rig.REPOSITORY / "build/railhead")).resolve()
OUT = Path(os.environ.get("LAB_OUT", rig.FOLDER / "out")).resolve()
# One more than the CPUs, as a guest spends a quarter of its time waiting for links and limits.
GUESTS = int(os.environ.get("LAB_GUESTS", min(len(os.sched_getaffinity(0)) + 1, 6)))
# These leave a guest unfit for other cases. The longest come first.
ALONE = ["systemd", "main_job", "traffic", "lockdown", "dead_card", "xids", "first_node"]


def deal(cases):
    """The cases of each guest. A boot costs as much as three cases, so most share a guest."""
    guests = {name: [case for case in cases if case.scenario == name] for name in ALONE}
    shared = [case for case in cases if case.scenario not in ALONE]
    guests |= {f"shared-{n}": shared[n::GUESTS] for n in range(GUESTS)}
    return {name: dealt for name, dealt in guests.items() if dealt}


@pytest.fixture(scope="module")
def results(request):
    """Starts the guests, and maps each case to the future of its guest's results."""
    cases = [item.callspec.params["case"] for item in request.session.items
             if getattr(item, "function", None) is test_case]
    if any(case.scenario != "rig" for case in cases) and not RAILHEAD.exists():
        pytest.fail(f"{RAILHEAD} is missing: run make", pytrace=False)
    built = rig.prepare()
    pool = ThreadPoolExecutor(GUESTS)
    futures = {}
    for name, dealt in deal(cases).items():
        future = pool.submit(scenario.run, built, OUT / name, dealt, RAILHEAD)
        futures |= dict.fromkeys(dealt, future)
    yield futures
    pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize("case", scenario.find_cases(), ids=lambda case: case.folder)
def test_case(results, case):
    result = results[case].result()[case]
    if not result.passed:
        pytest.fail(result.log, pytrace=False)
