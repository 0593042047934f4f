# SPDX-License-Identifier: GPL-2.0-or-later
"""A plan against the cables that a real opensm has brought up, on a fabric that ibsim simulates.

Four nodes of eight rails, whose /sys is made up. Rails 2 and 3 are crossed on every one of them.
"""
import json
import shutil
import tempfile
from pathlib import Path

import pytest

from machines import shapes

from harness import BINARY, HERE, run
from rack import SIMULATOR, Rack, needs, net_text

MACHINE = shapes.dgx_h100()
RAILS = [MACHINE.rail_of(gpu) for gpu in MACHINE.gpus]
HOSTS = [f"gpu{number:03}" for number in range(1, 5)]
CROSSED = {2: 3, 3: 2}
CABLES = [(host, rail, port) for port, host in enumerate(HOSTS, 1) for rail in range(len(RAILS))]
SCRIPT = SIMULATOR + """
start_opensm
mkdir reports
for host in $HOSTS; do ask $host check; cp $host.json reports; done
"""


@pytest.fixture(scope="module")
def folder(memory):
    needs("ibsim", "opensm")
    rack = Rack(Path(tempfile.mkdtemp(dir=memory)))
    rack.add("node", MACHINE)
    (rack.folder / "net").write_text(net_text(
        [(f"{host}-{RAILS[rail].rdma}", 1, f"leaf{CROSSED.get(rail, rail)}", port)
         for host, rail, port in CABLES]
        + [(f"leaf{leaf}", 20, "spine0", 1 + leaf) for leaf in range(len(RAILS))]
        + [("sm", 1, "spine0", 30)]))
    run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", HERE / "standins/simulated-cards.c", "-o",
        rack.folder / "simulated-cards.so", "-ldl")
    rack.shell(f"HOSTS='{' '.join(HOSTS)}'" + SCRIPT)
    yield rack.folder
    shutil.rmtree(rack.folder)


def compare(folder, *options, status=0):
    return json.loads(run(BINARY, "fleet", "--json", "--strict", folder / "reports", *options,
                          status=status))


def test_mistake_on_every_node_is_found_only_against_the_plan(folder):
    assert compare(folder)["miscabled"] == []
    (folder / "plan.csv").write_text("A-Node,A-Port,Z-Node,Z-Port\n" + "".join(
        f"leaf{rail},{port},{host},{RAILS[rail].rdma}\n" for host, rail, port in CABLES))
    fleet = compare(folder, "--plan", folder / "plan.csv", status=1)
    assert [(row["host"], row["rail"], row["swap_with"]) for row in fleet["miscabled"]] == [
        (host, rail, {"host": host, "rail": other})
        for host in HOSTS for rail, other in CROSSED.items()]
    assert fleet["plan"]["right"] == len(CABLES) - len(HOSTS) * len(CROSSED)


def test_as_built_sheet_passes_as_its_own_plan(folder):
    sheet = folder / "as-built.csv"
    compare(folder, "--as-built", sheet)
    assert sheet.read_text().splitlines()[1:] == [
        f"{host},{rail},leaf{CROSSED.get(rail, rail)},{port}" for host, rail, port in CABLES]
    assert compare(folder, "--plan", sheet)["plan"]["right"] == len(CABLES)
