# SPDX-License-Identifier: GPL-2.0-or-later
"""Made-up nodes that share one private network, and scripts that run on them."""
import json
import os
import shutil

import pytest

from cli.report import Report
from machines import write_tree

from harness import BINARY, HERE, run

# A made-up tree has no devices to open, and the processes are the test runner's.
UNSEEN = ["host.verbs", "host.memlock", "host.fabric_manager"]
PRIVATE = """
ip link set lo up
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /var/lib
"""
# Starts ibsim on the file "net". `ask HOST ARGUMENTS...` then runs railhead on a simulated node.
SIMULATOR = """
export TREE=node
simulator=$(echo /usr/lib/*/umad2sim/libumad2sim.so)
sim() { SIM_HOST=$1 LD_PRELOAD=$simulator "${@:2}"; }
ask() { PRELOAD="$PWD/simulated-cards.so $simulator" on "$@"; }

mkfifo console
ibsim -s net <console >ibsim.log 2>&1 &
exec 3>console
timeout 60 sh -c 'until grep -qs "sim>" ibsim.log; do sleep 0.1; done'

start_opensm() {
    SIM_HOST=sm OSM_CACHE_DIR=$PWD OSM_TMP_DIR=$PWD LD_PRELOAD=$simulator \
        opensm -d2 -f $PWD/osm.log >/dev/null &
    opensm=$!
    timeout 60 sh -c 'until grep -qs "SUBNET UP" osm.log; do sleep 0.1; done'
}
"""


def net_text(links):
    """ibsim's description of a fabric, from (node, port, node, port)."""
    nodes = {}
    for a, a_port, b, b_port in links:
        nodes.setdefault(a, []).append(f'[{a_port}] "{b}"[{b_port}]')
        nodes.setdefault(b, []).append(f'[{b_port}] "{a}"[{a_port}]')
    return "".join(f'{"Switch 32" if name.startswith(("leaf", "spine")) else "Hca 1"} "{name}"\n'
                   + "\n".join(ports) + "\n\n" for name, ports in nodes.items())


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    if missing or os.geteuid() != 0:
        pytest.skip(f"needs root and {', '.join(programs)}: make deps-all")


def install_perftest(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("ib_write_bw", "ib_write_lat"):
        (folder / name).symlink_to(HERE / "standins/perftest")


def write_node(machine, tree, **perftest):
    """The keywords steer the stand-in for perftest."""
    write_tree(machine, tree)
    (tree / "sys/perftest.json").write_text(json.dumps(perftest))
    (tree / "sys/perftest.log").touch()


class Rack:
    def __init__(self, folder):
        self.folder = folder
        install_perftest(folder / "bin")
        (folder / "bin/railhead").symlink_to(BINARY)
        self.set_policy()

    def add(self, name, machine, **perftest):
        write_node(machine, self.folder / name, **perftest)

    def set_policy(self, text="", off=()):
        (self.folder / "policy.conf").write_text(
            f"checks = {{ off = {json.dumps([*UNSEEN, *off])}; }};\n{text}\n")

    def shell(self, script):
        """`on HOST ARGUMENTS...` runs railhead there, and keeps HOST.json, .err and .status."""
        on = """on() {
            local status=0
            on-tree "${TREE:-$1}" "$1" env LD_PRELOAD="${PRELOAD-}" railhead "${@:2}" \\
                --policy policy.conf --json >"${AS:-$1}.json" 2>"${AS:-$1}.err" || status=$?
            echo $status >"${AS:-$1}.status"
        }
        """
        return run("unshare", "--mount", "--net", "--uts", "--pid", "--fork", "--kill-child",
                   "--mount-proc", "bash", "-ec", PRIVATE + on + script, cwd=self.folder,
                   env={"PATH": f"{self.folder}/bin:{HERE}:{os.environ['PATH']}"})

    def report(self, name):
        assert (self.folder / f"{name}.json").read_text(), self.errors(name)
        report = Report.parse((self.folder / f"{name}.json").read_text())
        assert self.status(name) == (report.verdict == "not-ready")
        return report

    def status(self, name):
        return int((self.folder / f"{name}.status").read_text())

    def errors(self, name):
        return (self.folder / f"{name}.err").read_text()

    def calls(self, name):
        """Of perftest on that node, each as its options."""
        return [json.loads(line)
                for line in (self.folder / name / "sys/perftest.log").read_text().splitlines()]
