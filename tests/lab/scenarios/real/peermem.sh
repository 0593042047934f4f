# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Run by tests/integration/test_real_image.py, which builds the module and puts it in the rig.

case_nvidias_stub_does_not_load() {
	power_on rails=1 modules=rdma
	run 1 insmod /lab/rig/real-peermem.ko
	matches "insmod's complaint" "$(<"$OUT.err")" 'Invalid parameters'
	matches 'the kernel log' "$(busybox dmesg)" 'compiled without IB peer memory symbols'
	expect_not_loaded nvidia_peermem
}
