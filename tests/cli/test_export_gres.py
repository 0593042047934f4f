# SPDX-License-Identifier: GPL-2.0-or-later
"""`export gres`: the device files, and cores as Slurm numbers them."""
import json
import subprocess

import pytest

from machines import STUCK, shapes, tools
from machines.cpus import confine, replace_cpus
from machines.host_files import nvidia_information


def export(railhead, source, *arguments):
    return json.loads(railhead.text("export", source, None, "gres", "--json", *arguments))


def column(railhead, source, key):
    return [gpu[key] for gpu in export(railhead, source)["gpus"]]


def test_a_line_for_each_gpu(railhead, small):
    assert railhead.run("export", "gres", "--root", small) == (0, "".join(
        f"Name=gpu Type=l40s File=/dev/nvidia{minor} Cores={cores}\n"
        for minor, cores in enumerate(["0-1", "0-1", "2-3", "2-3"])), "")


@pytest.mark.parametrize("cpus", [
    {}, {"threads": 2}, {"interleaved": True}, {"interleaved": True, "threads": 2},
    {"threads": 2, "offline": range(12, 24)},
])
def test_cores_are_logical_however_the_cpus_are_numbered(railhead, cpus):
    tree = replace_cpus(railhead.tree(shapes.pcie_cards()), cores=6, **cpus)
    assert column(railhead, tree, "cores") == ["0-5", "0-5", "6-11", "6-11"]


def test_cores_cover_the_whole_socket_under_sub_numa_clustering(railhead):
    tree = replace_cpus(railhead.tree(shapes.dgx_a100()), cores=8, threads=2, nodes_per_socket=2)
    for source in (tree, tools.hwloc_xml(tree)):
        assert column(railhead, source, "cores") == ["0-7"] * 4 + ["8-15"] * 4


def test_cpuset_changes_nothing_but_spoils_a_file_written_in_it(railhead):
    tree = confine(replace_cpus(railhead.tree(shapes.pcie_cards())), "1-2,5-6")
    assert column(railhead, tree, "cores") == ["0-3", "0-3", "4-7", "4-7"]
    xml = tools.hwloc_xml(tree)
    assert xml.count('type="Core"') == 4
    assert column(railhead, xml, "cores") == [None] * 4


def test_no_cores_for_unequal_sockets(railhead):
    result = export(railhead, replace_cpus(railhead.tree(shapes.pcie_cards()), offline=[2, 3]))
    assert [gpu["cores"] for gpu in result["gpus"]] == [None] * 4
    assert "no Cores for any GPU" in result["notes"][0]


@pytest.mark.parametrize("sockets, cores", [(1, "0-3"), (2, None)])
def test_gpu_without_a_numa_node_has_cores_only_on_one_socket(railhead, sockets, cores):
    tree = replace_cpus(railhead.tree(shapes.qemu_guest(gpus=2)), sockets=sockets)
    assert column(railhead, tree, "cores") == [cores] * 2


def test_minors_out_of_bus_order(railhead):
    machine = shapes.pcie_cards()
    for gpu, minor in zip(machine.gpus, (1, 0, 3, 2)):
        machine.files.update(nvidia_information(gpu, minor))
    assert [(gpu["file"][5:], gpu["cores"]) for gpu in export(railhead, machine)["gpus"]] == [
        ("nvidia1", "0-1"), ("nvidia0", "0-1"), ("nvidia3", "2-3"), ("nvidia2", "2-3")]


@pytest.mark.parametrize("minor, excluded", [("3", "Yes"), ("", "No"), ("-1", "No"),
                                             ("3 Cores=9", "No")])
def test_gpu_without_a_usable_file_is_commented_out(railhead, minor, excluded):
    machine = shapes.pcie_cards()
    machine.files.update(nvidia_information(machine.gpus[3], minor, excluded))
    result = railhead.run("export", "gres", *railhead.options(machine))
    assert [line[0] for line in result.out.splitlines()] == list("NNN#")
    assert result.status == 0 and "no device file is known for GPU3" in result.err


def test_driver_that_hangs_costs_only_its_lines(railhead):
    machine = shapes.pcie_cards()
    machine.files.update(dict.fromkeys(nvidia_information(machine.gpus[3], 3), STUCK))
    gpus = export(railhead, machine, "--timeout", 3)["gpus"]
    assert [gpu["file"] for gpu in gpus] == ["/dev/nvidia0", "/dev/nvidia1", "/dev/nvidia2", None]


def test_amd_gpus_are_their_render_nodes(railhead):
    machine = shapes.mi300x()
    minors = [128 + 8 * index for index in range(8)]
    for gpu, minor in zip(machine.gpus, minors):
        gpu.files.update({"drm/card1/dev": "226:1", f"drm/renderD{minor}/dev": f"226:{minor}"})
    tree = railhead.tree(machine)
    (tree / "sys/class/drm").mkdir()
    for gpu, minor in zip(machine.gpus, minors):
        (tree / f"sys/class/drm/renderD{minor}").symlink_to(
            f"../../../{gpu.path}/drm/renderD{minor}")
    for source in (tree, tools.hwloc_xml(tree)):
        assert column(railhead, source, "file") == [f"/dev/dri/renderD{n}" for n in minors]


def test_report_of_an_export_gives_the_same_lines(railhead, small):
    saved = railhead.path("report")
    lines = railhead.output("export", "gres", "--root", small, "--report", saved)
    assert railhead.output("export", "gres", "--from", saved) == lines


@pytest.mark.parametrize("name, cores", [
    ("dell-xe8640-4xh100", ["0-55"] * 2 + ["56-111"] * 2),
    ("hpe-ex255a-4xmi300a", ["0-23", "24-47", "48-71", "72-95"]),
    ("supermicro-4124gs-8xmi50", ["0-23"] * 4 + ["24-47"] * 4),
    ("ibm-ac922-summit-6xv100", [None] * 6),    # written in a cpuset
    ("aws-p5-8xh100", [None] * 8),              # has no cores
])
def test_real_hwloc_files_tell_cores_at_most(railhead, corpus, name, cores):
    gpus = export(railhead, corpus / "hwloc" / f"{name}.xml")["gpus"]
    assert [(gpu["file"], gpu["cores"]) for gpu in gpus] == [(None, each) for each in cores]


def test_real_xe9680(railhead, corpus, scratch):
    subprocess.run(["tar", "-xf", corpus / "sysfs" / "dell-xe9680-8xh100.rebuilt.tar.gz", "-C",
                    scratch], check=True)
    assert column(railhead, scratch, "cores") == ["0-55"] * 4 + ["56-111"] * 4
