# SPDX-License-Identifier: GPL-2.0-or-later
"""Write the cluster that the manual shows: python3 -m machines.example_cluster RAILHEAD DIR"""
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from . import shapes
from .example import example_node
from .tools import lspci
from .tree import ReusedTree

README = """\
This cluster is made up. tests/machines/example_cluster.py wrote it; nothing here was captured from
hardware, and no figure was measured.

lspci.txt     `lspci -D -vvv` of a node with a narrow PCIe link
cabling.csv   where the cables of its sixteen nodes belong
accepted/     what `railhead accept` found on the day of delivery
reports/      what `railhead check` found later, during a job
"""
NODES, GROUP, RAILS = 16, 8, 8


def host_name(number):
    return f"gpu{number:03}"


def planned_end(number, rail):
    group, place = divmod(number - 1, GROUP)
    return f"leaf{group * RAILS + rail}", f"swp{place + 1}"


def healthy_node(number):
    machine = shapes.hgx_h100()
    machine.hostname = host_name(number)
    machine.vendor, machine.product = "Example", "Made-up 8-GPU server"
    machine.boot_id = f"{number:08}{machine.boot_id[8:]}"
    for nic in machine.nics:
        nic.ip = f"10.0.{nic.index}.{number}"
        if "SN" in nic.vpd:
            nic.vpd["SN"] = f"MT{number:04}{nic.vpd['SN'][6:]}"
    return machine


class Writer:
    def __init__(self, railhead, scratch):
        self.railhead, self.tree = railhead, ReusedTree(scratch / "tree")

    def check(self, *source, text=None):
        done = subprocess.run([self.railhead, "check", "--json", *source], input=text, text=True,
                              stdout=subprocess.PIPE)
        return json.loads(done.stdout)

    def read(self, machine, number):
        """A node's report, and its rails' facts, to which to add what no tree of files shows."""
        report = self.check("--root", self.tree.show(machine))
        functions = {function["address"]: function for function in report["facts"]["functions"]}
        rails = [functions[rail.address]["nic"] for rail in machine.rails]
        for index, rail in enumerate(rails):
            plug(rail, *planned_end(number, index))
        return report, rails

    def save(self, report, folder):
        judged = self.check("--from", "-", text=json.dumps(report))
        judged["source"] = report["source"]
        folder.mkdir(exist_ok=True)
        (folder / f"{report['host']}.json").write_text(json.dumps(judged, indent=1) + "\n")


def plug(rail, leaf, port):
    rail.update(switch_id=f"02:00:00:00:00:{int(leaf[4:]):02x}", switch_name=leaf, switch_port=port)


def delivered(writer, number):
    """gpu002 has two cables crossed, and gpu005 a narrow link. gpu011 and its peer are slow."""
    machine = healthy_node(number)
    if number == 5:
        machine.rails[2].train(width=8)
    report, rails = writer.read(machine, number)
    # The faulty node and its neighbour are tested in loopback.
    peer = None if number in (5, 6) else host_name(number + 1 if number % 2 else number - 1)
    report["facts"]["host"].update(acceptance=True, least_share=950, traffic_peer=peer)
    for index, rail in enumerate(rails):
        if (number, index) == (5, 2):
            continue
        mbps = 212000 if number in (11, 12) and index == 4 else 391000 + 100 * (number + index)
        rail.update(traffic_sent=mbps, traffic_latency=2400, traffic_memory="gpu",
                    traffic_errors=None, traffic_retries=None)
        if peer:
            rail["traffic_received"] = mbps
    if number == 2:
        plug(rails[1], *planned_end(number, 6))
        plug(rails[6], *planned_end(number, 1))
    return report


def in_ten_minutes(rise):
    return {"value": rise, "rise": rise, "seconds": 600}


def in_service(writer, number):
    """All are ready. gpu013 to gpu016 have older firmware, and gpu004 loses packets."""
    machine = healthy_node(number)
    for rail in machine.rails:
        rail.firmware = "28.39.1002" if number > 12 else "28.43.1014"
    if number == 6:
        machine.rails[3].read_request = 512
    report, rails = writer.read(machine, number)
    for index, rail in enumerate(rails):
        rail.update(packet_seq_err=in_ten_minutes(90000 if (number, index) == (4, 5) else 0),
                    paused_us=in_ten_minutes(48 * 10**6 if (number, index) == (7, 2) else 0))
    return report


def write_cluster(railhead, folder):
    folder.mkdir()
    (folder / "README").write_text(README)
    numbers = range(1, NODES + 1)
    (folder / "cabling.csv").write_text("host,rail,switch,port\n" + "".join(
        f"{host_name(number)},{rail},{','.join(planned_end(number, rail))}\n"
        for number in numbers for rail in range(RAILS)))
    with tempfile.TemporaryDirectory() as scratch:
        writer = Writer(railhead, Path(scratch))
        (folder / "lspci.txt").write_text(lspci(writer.tree.show(example_node()), "-D", "-vvv"))
        for number in numbers:
            writer.save(delivered(writer, number), folder / "accepted")
            writer.save(in_service(writer, number), folder / "reports")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: python3 -m machines.example_cluster RAILHEAD DIR")
    write_cluster(sys.argv[1], Path(sys.argv[2]))
