# SPDX-License-Identifier: GPL-2.0-or-later
"""What a run asked of the kernel, as strace saw it."""
import os
import re
import subprocess
import tempfile
from pathlib import Path

CALLS = "execve,execveat,read,pread64"
# On a card, a read of one of these is one firmware command or several.
FIRMWARE_FILE = re.compile(
    r"/infiniband/[^/]+/(fw_ver|ports/\d+/(state|phys_state|rate|lid|sm_lid|cap_mask"
    r"|(hw_)?counters/\w+))$|/net/[^/]+/speed$")
READ = re.compile(r"(?:read|pread64)\(\d+<([^>]*)>")


class Trace:
    def __init__(self, command, env=os.environ):
        self.programs = 0
        self.reads = []     # the real path at each read, in order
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
            if call := READ.match(line):
                self.reads.append(call[1])

    @property
    def other_programs(self):
        return self.programs - 1

    @property
    def firmware_reads(self):
        return [path for path in self.reads if FIRMWARE_FILE.search(path)]

    def firmware_reads_outside(self, addresses):
        return [path for path in self.firmware_reads
                if re.search(r"([^/]+)/(infiniband|net)/", path)[1] not in addresses]
