# SPDX-License-Identifier: GPL-2.0-or-later
"""Input past the stated limits gets a clear refusal, within a cap on memory and CPU time."""
import os
import re
from pathlib import Path

import pytest

from machines import shapes

from .runner import is_sanitized

LIMIT = re.compile(r"limit|too (large|deep|many)|larger than|more than|depth")


def capped():
    # AddressSanitizer reserves terabytes of address space, so that build gets no cap on memory.
    return ["prlimit", "--cpu=20"] + ([] if is_sanitized() else [f"--as={512 << 20}"])


def refusal(railhead, source, policy=None):
    return railhead.refusal("check", *railhead.options(source, policy), wrapper=capped())


def address(number):
    return f"{number >> 8:04x}:{number & 255:02x}:00.0"


def nccl(body):
    return f'<system version="1"><cpu numaid="0">{body}</cpu></system>'


def nccl_device(number, pci_class):
    return f'<pci busid="{address(number)}" class="{pci_class}"/>'


def test_real_use_is_well_within_the_cap(railhead, healthy):
    assert railhead.report("check", "--root", healthy, wrapper=capped()).verdict == "ready"


def test_huge_file(railhead, small):
    path = railhead.file("# a policy?\n")
    os.truncate(path, 8 << 30)
    assert LIMIT.search(refusal(railhead, path))
    assert LIMIT.search(refusal(railhead, small, path))


def test_endless_file(railhead, small):
    assert LIMIT.search(refusal(railhead, Path("/dev/zero")))
    assert LIMIT.search(refusal(railhead, small, Path("/dev/zero")))


TOO_MUCH = {
    "JSON nesting": lambda: '{"schema": 1, "facts": ' + "[" * 100000,
    "JSON values": lambda: '{"schema": 1, "facts": [' + "{}," * 4000000 + "{}]}",
    "NCCL nesting": lambda: nccl("".join(f'<pci busid="{address(n)}" class="0x060400">'
                                         for n in range(20000)) + "</pci>" * 20000),
    "hwloc nesting": lambda: ('<?xml version="1.0"?>\n<topology version="2.0">\n'
                              + '<object type="Group">\n' * 100000 + "</object>\n" * 100000
                              + "</topology>\n"),
    "GPUs": lambda: nccl("".join(nccl_device(n, "0x030200") for n in range(1000))),
    "NICs": lambda: nccl("".join(nccl_device(n, "0x020700") for n in range(1000))),
    "functions": lambda: "".join(
        f"{address(n)} 3D controller [0302]: NVIDIA Corporation Device [10de:2330]\n"
        "\tControl: I/O- Mem+\n\n" for n in range(20000)),
}


@pytest.mark.parametrize("what", TOO_MUCH)
def test_capture_with_too_much(railhead, what):
    assert LIMIT.search(refusal(railhead, TOO_MUCH[what]()))


def test_xml_entities_are_not_expanded(railhead):
    entities = '<!ENTITY e0 "0123456789">' + "".join(
        f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    xml = f"<!DOCTYPE system [{entities}]>" + nccl('<pci busid="&e10;" class="0x030200"/>')
    assert re.search("entit|limit", refusal(railhead, xml), re.IGNORECASE)


def test_deeply_nested_policy(railhead, small):
    assert re.search("nest|deep", refusal(railhead, small, "ports = " + "(" * 9000 + ")" * 9000))


def test_policy_with_too_many_ports(railhead, small):
    entries = ",\n".join(f'{{ address = "{address(n)}"; role = "unused"; }}' for n in range(2000))
    assert LIMIT.search(refusal(railhead, small, f"ports = ( {entries} );"))


def test_report_with_too_many_ports(railhead, small):
    report = railhead.check(small)
    report.nic(min(report.rails))["ports"] *= 1000
    assert LIMIT.search(refusal(railhead, report))


def test_report_whose_bridges_are_their_own_ancestors(railhead, small):
    report, gpu = railhead.check(small), shapes.pcie_cards().gpus[0]
    report.function(gpu.bridges[-1])["parent"] = gpu.parent.address
    assert re.search("loop|limit|deep", refusal(railhead, report))


def test_thousands_of_vfs_are_within_the_limits(railhead, machine):
    tree = railhead.tree(machine)
    template = {"vendor": "0x15b3\n", "device": "0x101e\n", "class": "0x020000\n"}
    for index, rail in enumerate(machine.rails):
        (tree / rail.path / "sriov_numvfs").write_text("640\n")
        for number in range(640):
            bus = 0x80 + 4 * index + number // 256
            name = f"0000:{bus:02x}:{number // 8 % 32:02x}.{number % 8}"
            path = f"{tree}/{rail.parent.path}/{name}"
            os.mkdir(path)
            for file, content in template.items():
                with open(f"{path}/{file}", "w") as stream:
                    stream.write(content)
            os.symlink(f"../{rail.address}", f"{path}/physfn")
            os.symlink(f"../../../../{rail.parent.path}/{name}",
                       f"{tree}/sys/bus/pci/devices/{name}")
    report = railhead.report("check", "--root", tree, wrapper=capped())
    assert (report.problems, report.pairs) == ([], machine.pairs)
