# SPDX-License-Identifier: GPL-2.0-or-later
"""A stopped slurmd's limit on locked memory is the one that systemd would give it."""
import os
import re
import shutil
import subprocess

import pytest

from machines import shapes

ETC, USR = "etc/systemd/system", "usr/lib/systemd/system"
UNIT = "[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/bin/true\nLimitMEMLOCK=64K\n"
IGNORED, UNLIMITED = 64, -1


def limit(value):
    return f"[Service]\nLimitMEMLOCK={value}"


DROP_INS = {
    "LimitMEMLOCK=infinity": IGNORED,
    "[Unit]\nLimitMEMLOCK=infinity": IGNORED,
    "[Service]\n[Install]\nLimitMEMLOCK=infinity": IGNORED,
    "[service]\nLimitMEMLOCK=infinity": IGNORED,
    "[Service] # RDMA\nLimitMEMLOCK=infinity": IGNORED,
    "[Service]\nLimitMEMLOCK=1M\n[Unit\n[Service]\nLimitMEMLOCK=2M": 1024,
    "\ufeff[Service]\nLimitMEMLOCK=infinity": UNLIMITED,
    " [Service] \r\n\tLimitMEMLOCK = \\\r\ninfinity\r\n": UNLIMITED,
    "[Service]\rLimitMEMLOCK=infinity\r": UNLIMITED,
    "[Service]\nEnvironment=A=b \\\nLimitMEMLOCK=infinity": IGNORED,
    "[Service]\nEnvironment=A=b \\ \nLimitMEMLOCK=infinity": UNLIMITED,
    "[Service]\nEnvironment=A=b\\\\\nLimitMEMLOCK=infinity": UNLIMITED,
    "[Service]\nEnvironment=A=b \\\n\nLimitMEMLOCK=infinity": UNLIMITED,
    "[Service]\n# RDMA \\\nLimitMEMLOCK=infinity\n# end": UNLIMITED,
    "[Service]\n;LimitMEMLOCK=infinity\nLimitMEMLOCK": IGNORED,
    limit("\\\n# one\n ; two\n infinity"): UNLIMITED,
    limit("infinity\\"): UNLIMITED,
    limit("infinity\nLimitMEMLOCK="): UNLIMITED,
    **{limit(value): IGNORED for value in [
        "", "unlimited", "Infinity", "infinity # RDMA", '"infinity"', "=infinity", "-1", "1g",
        "1GB", ".5G", "512M 1G", "16E", "0x100000", "18446744073709551615", "infinity:1M", "1M:",
        ":1M", "1M : 2M", "1M:2M:3M"]},
    limit("1M:infinity"): 1024,
    limit("1.5G"): 1536 << 10,
    limit("1 G 512M"): 1536 << 10,
    limit("+1K 1024"): 2,
    limit("4096B"): 4,
    limit("1P"): UNLIMITED,
    limit("0"): 0,
}
CASES = {
    **{repr(text): ({f"{ETC}/slurmd.service.d/site.conf": text}, kib)
       for text, kib in DROP_INS.items()},
    "hidden drop-in": ({f"{ETC}/slurmd.service.d/.site.conf": limit("1M")}, IGNORED),
    "all services' drop-in with a later name": (
        {f"{ETC}/slurmd.service.d/10.conf": limit("1M"),
         f"{USR}/service.d/90.conf": limit("2M")}, 2048),
    "all services' drop-in with the same name": (
        {f"{USR}/slurmd.service.d/10.conf": "[Service]",
         f"{ETC}/service.d/10.conf": limit("2M")}, IGNORED),
}


def railheads_limit(railhead, files):
    machine = shapes.pcie_cards()
    machine.processes = [name for name in machine.processes if name != "slurmd"]
    machine.files.update({f"{USR}/slurmd.service": UNIT, **files})
    return railhead.check(machine).json["facts"]["host"]["slurmd_memlock"]


@pytest.mark.parametrize("case", CASES)
def test_limit_comes_from_the_files(railhead, case):
    files, kib = CASES[case]
    assert railheads_limit(railhead, files) == kib


@pytest.mark.parametrize("text, kib", [("[Manager]\nDefaultLimitMEMLOCK=1M", 1024),
                                       ("[Service]\nDefaultLimitMEMLOCK=1M", 8192),
                                       ("DefaultLimitMEMLOCK=1M", 8192)])
@pytest.mark.parametrize("name", ["system.conf", "system.conf.d/site.conf"])
def test_default_counts_only_in_the_managers_section(railhead, name, text, kib):
    files = {f"{USR}/slurmd.service": "[Service]", f"etc/systemd/{name}": text}
    assert railheads_limit(railhead, files) == kib


def test_drop_in_that_cannot_be_read_leaves_the_limit_unknown(railhead):
    files = {f"{ETC}/slurmd.service.d/site.conf": limit("infinity") + "\n" * (1 << 20)}
    assert railheads_limit(railhead, files)["unreadable"] == "File too large"


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
@pytest.mark.parametrize("case", CASES)
def test_systemd_agrees(tmp_path, case):
    files, kib = CASES[case]
    for name, text in {f"{USR}/slurmd.service": UNIT, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    dump = subprocess.run(
        ["systemd-analyze", "verify", "--man=no", "slurmd.service"], capture_output=True,
        text=True, env={**os.environ, "SYSTEMD_LOG_LEVEL": "debug",
                        "SYSTEMD_UNIT_PATH": f"{tmp_path / ETC}:{tmp_path / USR}"}).stdout
    found = int(re.search(r"LimitMEMLOCKSoft: (\d+)", dump)[1]) >> 10
    assert (found if found < 1 << 31 else UNLIMITED) == kib
