# SPDX-License-Identifier: GPL-2.0-or-later
"""The queries, against a real opensm on a fabric that ibsim simulates.

Sixteen nodes of eight rails, on eight leaves and two spines, and one node with planarized ports.
The nodes' /sys is made up.
"""
import json
import shutil
import tempfile
from pathlib import Path

import pytest

from cli.report import Report, fail, warn
from machines import shapes

from harness import BINARY, HERE, run
from rack import SIMULATOR, Rack, needs, net_text

MACHINE = shapes.dgx_h100()
RAILS = [MACHINE.rail_of(gpu) for gpu in MACHINE.gpus]
XDR_MACHINE = shapes.hgx_b300()
XDR_PORT = 17
HOSTS = [f"gpu{number:03}" for number in range(1, 17)]
SWAPPED = [("gpu007", 2), ("gpu012", 5)]
SCRIPT = SIMULATOR + """
AS=before-sm ask gpu001 check
start_opensm
sim gpu001-$FIRST sminfo >sminfo
mkdir reports
for host in $HOSTS; do ask $host check; cp $host.json reports; done
AS=without-umad on gpu001 check

echo 'infiniband = { sharp = true; };' >>policy.conf
sim sm ./register-service SomethingElse
AS=no-sharp ask gpu001 check
sim sm ./register-service SHArP.AggregationManager
AS=sharp ask gpu001 check
PLANARIZED=1 TREE=planarized AS=planarized ask xdr check
PLANARIZED=1 TREE=without-smi AS=without-smi ask xdr check

kill -KILL $opensm
wait $opensm || true
sim gpu001-$FIRST ibstat >ibstat
AS=killed ask gpu001 check
PLANARIZED=1 TREE=planarized AS=planarized-killed ask xdr check
mkdir state
hook() {
    on-tree node gpu001 env LD_PRELOAD="$PWD/simulated-cards.so $simulator" \\
        railhead "$@" --policy policy.conf --state-dir state >/dev/null
}
hook check
hook slurm-prolog
cp state/report.json after-prolog.json
rm state/*
hook slurm-prolog
cp state/report.json prolog.json
AS=accept ask gpu001 accept --min-bandwidth 100
"""


def cabling():
    """{(host, rail): (leaf, port)}"""
    cables = {(host, rail): (rail, port) for port, host in enumerate(HOSTS, 1)
              for rail in range(len(RAILS))}
    one, other = SWAPPED
    cables[one], cables[other] = cables[other], cables[one]
    return cables


def net_file():
    links = [(f"{host}-{RAILS[rail].rdma}", 1, f"leaf{leaf}", port)
             for (host, rail), (leaf, port) in cabling().items()]
    links += [(f"leaf{leaf}", 20 + spine, f"spine{spine}", 1 + leaf)
              for leaf in range(len(RAILS)) for spine in range(2)]
    links += [(f"xdr-{rail.rdma}", 1, f"leaf{leaf}", XDR_PORT)
              for leaf, rail in enumerate(XDR_MACHINE.rails)]
    links.append(("sm", 1, "spine0", 30))
    return net_text(links)


def with_smi_devices(machine):
    for rail in machine.rails:
        for plane in range(1, 5):
            rail.files[f"infiniband/all_{rail.rdma}/ports/{plane}/state"] = "4: ACTIVE"
    return machine


@pytest.fixture(scope="module")
def fabric(memory):
    """A rack in which the script has run."""
    needs("ibsim", "opensm", "sminfo")
    rack = Rack(Path(tempfile.mkdtemp(dir=memory)))
    rack.add("node", MACHINE)
    rack.add("without-smi", XDR_MACHINE)
    rack.add("planarized", with_smi_devices(shapes.hgx_b300()))
    (rack.folder / "net").write_text(net_file())
    run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", HERE / "standins/simulated-cards.c", "-o",
        rack.folder / "simulated-cards.so", "-ldl")
    run("cc", HERE / "standins/register-service.c", "-o", rack.folder / "register-service",
        "-libmad")
    rack.shell(f"HOSTS='{' '.join(HOSTS)}' FIRST={RAILS[0].rdma}" + SCRIPT)
    yield rack
    shutil.rmtree(rack.folder)


def test_master_is_the_one_that_sminfo_sees(fabric):
    report = fabric.report("gpu001")
    assert (report.problems, report.statuses("ib.sm")) == ([], {"pass"})
    for rail in RAILS:
        nic = report.nic(rail)
        assert f"sm lid {nic['sm_lid']} sm guid {int(nic['master_sm'], 16):#x}," in \
            (fabric.folder / "sminfo").read_text()


def test_every_rail_knows_its_leaf_and_port(fabric):
    for (host, rail), (leaf, port) in cabling().items():
        nic = json.loads((fabric.folder / f"{host}.json").read_text())["rails"][rail]
        assert (nic["switch_name"], nic["switch_port"]) == (f"leaf{leaf}", str(port))


def test_fleet_names_exactly_the_two_swapped_cables(fabric):
    fleet = json.loads(run(BINARY, "fleet", "--json", fabric.folder / "reports", status=1))
    assert [(cable["host"], cable["rail"], cable["switch_name"], cable["usual_name"],
             cable["swap_with"]) for cable in fleet["miscabled"]] == [
        ("gpu007", 2, "leaf5", "leaf2", {"host": "gpu012", "rail": 5}),
        ("gpu012", 5, "leaf2", "leaf5", {"host": "gpu007", "rail": 2})]


@pytest.mark.parametrize("when", ["before-sm", "killed", "planarized-killed"])
def test_active_ports_without_a_manager_are_one_warning(fabric, when):
    assert "State: Active" in (fabric.folder / "ibstat").read_text()
    assert fabric.report(when).problems == [warn("ib.sm")]


def test_prolog_does_not_ask_and_does_not_hide_what_was_found(fabric):
    alone, after = (Report.parse((fabric.folder / f"{name}.json").read_text())
                    for name in ("prolog", "after-prolog"))
    assert (alone.verdict, alone.statuses("ib.sm")) == ("ready", {"skip"})
    assert after.problems == [warn("ib.sm")]


def test_accept_fails_without_a_manager_and_still_measures(fabric):
    report = fabric.report("accept")
    assert report.problems == [fail("ib.sm")]
    assert report.statuses("accept.bandwidth") == {"pass"}


def test_port_that_cannot_ask_is_skipped(fabric):
    report = fabric.report("without-umad")
    assert (report.problems, report.statuses("ib.sm")) == ([], {"skip"})
    assert "cannot ask" in report.words("ib.sm", RAILS[0])


def test_sharp_is_found_by_its_service_record(fabric):
    assert fabric.report("no-sharp").problems == [fail("ib.sharp")]
    report = fabric.report("sharp")
    assert (report.problems, report.statuses("ib.sharp")) == ([], {"pass"})


def test_planarized_port_asks_through_its_smi_device(fabric):
    report = fabric.report("planarized")
    assert report.problems == []
    assert report.statuses("ib.sm") == report.statuses("ib.sharp") == {"pass"}
    for leaf, rail in enumerate(XDR_MACHINE.rails):
        nic = report.nic(rail)
        assert (nic["switch_name"], nic["switch_port"]) == (f"leaf{leaf}", str(XDR_PORT))


def test_planarized_port_without_an_smi_device_is_told_how_to_add_one(fabric):
    report = fabric.report("without-smi")
    rail = XDR_MACHINE.rails[0]
    assert (report.problems, report.statuses("ib.sm")) == ([], {"skip"})
    assert f"type SMI parent {rail.rdma}`" in report.words("ib.sm", rail)
