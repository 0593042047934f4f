# SPDX-License-Identifier: GPL-2.0-or-later
"""What NVML says of a made-up machine's GPUs, through the stand-in library in nvml.c."""
import functools
import subprocess
import tempfile
from pathlib import Path

from . import parts
from .host_files import DRIVER_VERSION

HERE = Path(__file__).resolve().parent
LIBRARY = "libnvidia-ml.so.1"
NEWEST = 595
HEALTHY_MASK = 0x1aa

_EVERY_GPU = {"vbios": "96.00.74.00.01", "module": 0, "virtualization": 0, "field230": 0,
              "uncorrected": 0, "rows": 0, "sram_exceeded": 0, "tpc_repair": 0, "clocks": 0x1,
              "replays": 0, "state": 0}
_AMPERE = {"links": "1" * 12, "mig": 0, "field162": 0, "state": None}
_HOPPER = {"links": "1" * 18, "mig": 0, "field165": 1, "field162": 0}
_BLACKWELL = {"links": "1" * 18, "mig": 0, "field165": 1, "field213": 0, "field214": 0}
_JOINED = {"state": 3, "mask": HEALTHY_MASK}
_IN_RACK = {**_JOINED, "summary": 1, "cluster": 0x7e, "clique": 32766}
_MODULES = {parts.A100: _AMPERE, parts.H100_4GPU: _HOPPER,
            parts.H100: _HOPPER | _JOINED, parts.H200: _HOPPER | _JOINED,
            parts.B200: _BLACKWELL | _JOINED, parts.B300: _BLACKWELL | _JOINED,
            parts.GB200: _BLACKWELL | _IN_RACK, parts.GB300: _BLACKWELL | _IN_RACK}


def has_real_gpu():
    """There railhead asks no library about a made-up tree."""
    vendors = Path("/sys/bus/pci/devices").glob("*/vendor")
    return (any(Path("/dev").glob("nvidia[0-9]*"))
            or any(vendor.read_text() == "0x10de\n" for vendor in vendors))


@functools.cache
def _library_folder(driver, version):
    """Not in the tests' scratch folder: /dev/shm may forbid running code."""
    folder = tempfile.TemporaryDirectory(prefix="railhead-nvml-")
    name = f"libnvidia-ml.so.{version}"
    subprocess.run(["cc", "-shared", "-fPIC", f"-DDRIVER={driver}", "-I", HERE.parents[1],
                    "-o", Path(folder.name, name), HERE / "nvml.c"], check=True)
    Path(folder.name, LIBRARY).symlink_to(name)
    return folder


class Nvml:
    """Healthy until a test changes `node` or `gpus`. nvml.c has the keys; None removes one."""

    def __init__(self, machine, folder, driver=NEWEST, version=DRIVER_VERSION):
        self.folder, self.node, self.gpus = folder, {}, {}
        folder.mkdir()
        self.libraries = _library_folder(driver, version).name
        for index, gpu in enumerate(machine.gpus):
            answers = {**_EVERY_GPU, "serial": 1650000000000 + index, "uuid": f"GPU-{index:08}"}
            if gpu.part in _MODULES:
                answers |= {**_MODULES[gpu.part], "module": index + 1}
            self.gpus[gpu.address] = answers

    def __getitem__(self, gpu):
        return self.gpus[gpu.address]

    def set_all(self, **answers):
        for gpu in self.gpus.values():
            gpu.update(answers)

    def save(self):
        """Returns the environment in which a program finds the library."""
        owners = {"node": self.node, **self.gpus}
        (self.folder / "next").write_text("".join(
            f"{owner} {key} {value}\n" for owner, answers in owners.items()
            for key, value in answers.items() if value is not None))
        (self.folder / "next").replace(self.folder / "answers")
        return {"LD_LIBRARY_PATH": self.libraries, "NVML_ANSWERS": str(self.folder / "answers")}

    @property
    def calls(self):
        """(owner, call) of each one so far."""
        log = self.folder / "answers.calls"
        lines = log.read_text().splitlines() if log.exists() else []
        return [tuple(line.split()) for line in lines]
