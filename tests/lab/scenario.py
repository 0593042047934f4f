# SPDX-License-Identifier: GPL-2.0-or-later
"""A scenario is a file of cases. A guest runs cases in turn, and boots again while any asks."""

import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lab import expectations
from lab.install import install
from lab.rig import REPOSITORY, SOURCES, Rig

# systemd is process 1 in these, which therefore have one case each.
UNDER_SYSTEMD = {"main_job", "systemd"}
MAX_BOOTS = 4
BOOT_SECONDS = 3600
PASSED_ON = ["ASAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS", "LAB_SWEEP", "LAB_SEED"]
# With fixed addresses QEMU translates a program once, instead of at each start.
# memmap keeps RAM for the cards' BARs, as firmware/pci_function.h expects.
COMMAND_LINE = ("console=ttyS0 quiet panic=-1 mitigations=off norandmaps nokaslr audit=0 "
                "cryptomgr.notests rcupdate.rcu_expedited=1 init_on_alloc=0 no_timer_check "
                "memmap=384M$0x20000000 log_buf_len=4M")


@dataclass(frozen=True)
class Result:
    passed: bool
    log: str


class Case(NamedTuple):
    scenario: str
    name: str

    @property
    def folder(self) -> str:
        return f"{Path(self.scenario).name}-{self.name}"


def find_cases() -> list[Case]:
    """One for each function case_NAME."""
    return [Case(path.stem, name) for path in sorted(SOURCES.glob("scenarios/*.sh"))
            for name in re.findall(r"^case_(\w+)\(\)", path.read_text(), re.M)]


def qemu_command(rig, out):
    def share(tag, path, options=",readonly=on,multidevs=remap"):
        path = str(path).replace(",", ",,")
        return ["-virtfs", f"local,path={path},mount_tag={tag},security_model=none{options}"]

    return ["qemu-system-x86_64", "-accel", "tcg", "-machine", "q35,sata=off,smbus=off",
            "-cpu", "Nehalem", "-m", "1408M", "-nodefaults", "-nic", "none", "-no-reboot",
            "-display", "none", "-serial", "stdio",
            "-smbios", "type=1,manufacturer=railhead,product=Lab node",
            "-kernel", rig.kernel.image, "-initrd", rig.initramfs, "-append", COMMAND_LINE,
            *share("host", "/"), *share("sources", SOURCES), *share("rig", rig.folder),
            *share("out", out, "")]


def boot(rig: Rig, out: Path, number: int, queue: dict[Case, str]) -> None:
    """Starting QEMU anew is much faster than a reset inside it."""
    variables = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
    variables["BOOT"] = str(number)
    if any(case.scenario in UNDER_SYSTEMD for case in queue):
        variables["UNDER_SYSTEMD"] = "1"
    (out / "environment").write_text(
        "".join(f"{name}={shlex.quote(value)}\n" for name, value in variables.items()))
    (out / "queue").write_text(
        "".join(f"{case.folder} {case.scenario} {step}\n" for case, step in queue.items()))
    with open(out / "console", "a") as console:
        try:
            subprocess.run(qemu_command(rig, out), stdin=subprocess.DEVNULL, stdout=console,
                           stderr=console, timeout=BOOT_SECONDS)
        except subprocess.TimeoutExpired:
            print(f"QEMU was ended after {BOOT_SECONDS} s", file=console)


def take(path):
    """The text of a file that the guest may have left, which is then removed."""
    if not path.exists():
        return None
    text = path.read_text().strip()
    path.unlink()
    return text


def set_up(out, cases, railhead):
    shutil.rmtree(out, ignore_errors=True)
    for case in cases:
        for name in ("var", "card"):
            (out / case.folder / name).mkdir(parents=True)
        for name in ("log", "expectations"):
            (out / case.folder / name).touch()
    shutil.copytree(REPOSITORY / "tests/released", out / "released")
    for name in ("tests/follow-guide", "docs/first-node.md"):
        shutil.copy(REPOSITORY / name, out)
    # The rig's own test runs without the program.
    if railhead.exists():
        shutil.copy(railhead, out / "railhead")
    else:
        (out / "railhead").touch()


def result_of(folder: Path, status: str | None) -> Result:
    log = (folder / "log").read_text(errors="replace")
    if status is None:
        log += "The guest ended early. Its console:\n"
        log += (folder.parent / "console").read_text(errors="replace")[-4000:]
    elif status == "137":
        log += "The case ran out of time.\n"
    unmet = expectations.unmet(folder)
    return Result(status == "0" and not unmet, f"{log}{unmet}The outputs are in {folder}")


def run(rig: Rig, out: Path, cases: list[Case], railhead: Path) -> dict[Case, Result]:
    set_up(out, cases, railhead)
    if any(case.scenario in UNDER_SYSTEMD for case in cases):
        install(out / "railhead", f"DESTDIR={out}/installed", "PREFIX=/usr")
    queue = {case: f"case_{case.name}" for case in cases}
    results = {}
    for number in range(1, MAX_BOOTS + 1):
        boot(rig, out, number, queue)
        for case in list(queue):
            status, step = take(out / case.folder / "status"), take(out / case.folder / "next")
            if status == "0" and step:
                queue[case] = step
            else:
                results[case] = result_of(out / case.folder, status)
                del queue[case]
        if not queue:
            break
    return results | {case: Result(False, f"more than {MAX_BOOTS} boots") for case in queue}
