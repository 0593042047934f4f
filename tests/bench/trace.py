# SPDX-License-Identifier: GPL-2.0-or-later
"""What a run asked of the kernel, as strace saw it."""
import os
import re
import subprocess
import tempfile
from pathlib import Path

CALLS = "execve,execveat,read,pread64,getdents64,readlinkat"
# On a card, a read of one of these is one firmware command or several.
FIRMWARE_FILE = re.compile(
    r"/infiniband/[^/]+/(fw_ver|ports/\d+/(state|phys_state|rate|lid|sm_lid|cap_mask"
    r"|(hw_)?counters/\w+))$|/net/[^/]+/speed$")
USE = re.compile(r"(read|pread64|getdents64)\(\d+<([^>]*)>")
LINK = re.compile(r'readlinkat\(\d+<([^>]*)>, "([^"]*)", .* = \d+$')
BELOW_FUNCTION = re.compile(r"^sys/devices/.*/(?=[0-9a-f]{4,}:..:..\.\d/)")


class Trace:
    def __init__(self, command, env=os.environ):
        self.programs = 0
        self.reads = []     # the real path at each read, in order
        self.entries = {}   # (kind, real path) as keys, in the order of first use
        # LeakSanitizer cannot run under a tracer.
        env = {**env, "ASAN_OPTIONS": env.get("ASAN_OPTIONS", "") + ":detect_leaks=0"}
        with tempfile.TemporaryDirectory() as folder:
            self.output = subprocess.run(
                ["strace", "-ff", "-y", "-s0", "-e", f"trace={CALLS}", "-o", f"{folder}/process",
                 *command], env=env, stdout=subprocess.PIPE, text=True, timeout=120).stdout
            for process in sorted(Path(folder).iterdir()):
                self._follow(process.read_text().splitlines())

    def _follow(self, lines):
        for line in lines:
            self.programs += line.startswith("execve")
            if call := USE.match(line):
                kind = "d" if call[1] == "getdents64" else "f"
                self.entries[kind, call[2]] = None
                self.reads += [call[2]] if kind == "f" else []
            elif call := LINK.match(line):
                self.entries["l", os.path.normpath(os.path.join(call[1], call[2]))] = None

    @property
    def other_programs(self):
        return self.programs - 1

    @property
    def firmware_reads(self):
        return [path for path in self.reads if FIRMWARE_FILE.search(path)]

    def firmware_reads_outside(self, addresses):
        return [path for path in self.firmware_reads
                if re.search(r"([^/]+)/(infiniband|net)/", path)[1] not in addresses]

    def list_below(self, root, resolved=False):
        """The input of floor.c: each file, folder and link once, and nothing that was not there.

        A function's files go by sys/bus/pci/devices, as a reader finds them, unless `resolved`.
        """
        lines = []
        for kind, path in self.entries:
            if path.startswith(f"{root}/"):
                path = os.path.relpath(path, root)
                named = BELOW_FUNCTION.sub("sys/bus/pci/devices/", path)
                lines.append(f"{kind} {path if resolved else named}\n")
        return "".join(lines)
