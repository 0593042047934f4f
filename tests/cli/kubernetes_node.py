# SPDX-License-Identifier: GPL-2.0-or-later
"""A made-up machine that publishes labels, and a reader of them that follows NFD's manual."""
from datetime import datetime, timezone

from machines import ReusedTree, shapes

PREFIX = "feature.node.kubernetes.io/railhead."


def expiry_of(text):
    line = text.splitlines()[0]
    return datetime.strptime(line, "# +expiry-time=%Y-%m-%dT%H:%M:%S%z")


def labels_in(text, now=None):
    if expiry_of(text) < (now or datetime.now(timezone.utc)):
        return {}
    return dict(line.split("=") for line in text.splitlines()[1:])


def short(labels):
    assert all(name.startswith(PREFIX) for name in labels)
    return {name[len(PREFIX):]: value for name, value in labels.items()}


class KubernetesNode:
    def __init__(self, railhead):
        self.railhead, self.machine = railhead, shapes.pcie_cards()
        self.tree = ReusedTree(railhead.path("tree"))
        self.state_dir, self.policy = railhead.path("state"), railhead.path("policy")
        self.file = railhead.path("nfd") / "features.d" / "railhead"
        self.set_policy()

    def set_policy(self, rest=""):
        self.policy.write_text(f'kubernetes = {{ feature_folder = "{self.file.parent}"; }};{rest}')

    def run(self, *arguments, after=0, **how):
        self.machine.uptime += after
        return self.railhead.run(*arguments, "--root", self.tree.show(self.machine), "--policy",
                                 self.policy, "--state-dir", self.state_dir, **how)

    def check(self, after=240):
        """The labels that the timer's check leaves."""
        assert self.run("check", "--periodic", after=after).err == ""
        return short(labels_in(self.file.read_text()))

    def detector(self, *arguments, after=0):
        result = self.run("status", "--format", "npd", *arguments, after=after)
        assert len(result.out.splitlines()) == 1
        return result

    def takes_pods(self, after=240):
        """After a check, on which the labels and the detector must agree."""
        ready = "ready" in self.check(after)
        assert self.detector().status == (0 if ready else 1)
        return ready

    def reboot(self):
        self.machine.boot_id = f"{int(self.machine.boot_id[:8]) + 1}{self.machine.boot_id[8:]}"
        self.machine.uptime = 100
