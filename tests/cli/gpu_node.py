# SPDX-License-Identifier: GPL-2.0-or-later
"""A made-up machine with a stand-in for NVML, which can be checked again and again."""
import pytest

from machines import ReusedTree, shapes
from machines.nvml import Nvml, has_real_gpu

GPU_CHECKS = ("gpu.driver", "gpu.health", "gpu.nvlink", "gpu.fabric")


class GpuNode:
    def __init__(self, railhead, shape=shapes.four_gpu_board, **library):
        if has_real_gpu():
            pytest.skip("needs a machine without NVIDIA's devices, to use a stand-in for NVML")
        self.railhead, self.machine = railhead, shape()
        self.gpus = self.machine.gpus
        self.gpu = self.gpus[min(2, len(self.gpus) - 1)]
        self.nvml = Nvml(self.machine, railhead.path("nvml"), **library)
        self.tree = ReusedTree(railhead.path("tree"))
        self.state_dir = railhead.path("state")

    def options(self, policy=None):
        return self.railhead.options(self.tree.show(self.machine), policy)

    def check(self, policy=None, *arguments):
        return self.railhead.report("check", *self.options(policy), *arguments,
                                    env=self.nvml.save())

    def check_after(self, seconds, *arguments):
        """With the state that earlier such checks kept."""
        self.machine.uptime += seconds
        return self.check(None, "--state-dir", self.state_dir, *arguments)

    def output(self, *arguments):
        return self.railhead.output(*arguments, *self.options(), env=self.nvml.save())

    def spoil(self, **answers):
        self.nvml[self.gpu].update(answers)
        return self
