# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The guide docs/first-node.md, command by command.

follow() { # HEADING...
	/lab/out/follow-guide /lab/out/first-node.md "$@" >&2
}

boot_node() {
	power_on rails=4 link=infiniband modules=rdma frontend
	echo gpu001 >/proc/sys/kernel/hostname
	cd /tmp || exit
}

case_guide_ends_in_a_ready_node() {
	boot_node
	follow "Check the node" "Write a policy" "Preview and apply"
	busybox cp /etc/railhead/policy.conf "$CASE_DIR"
	reboot_into after_the_reboot
}

after_the_reboot() {
	boot_node
	busybox cp "$CASE_DIR/policy.conf" /etc/railhead
	follow "Finish after the reboot" "Require this hardware"
	expect_default_qos 0 1 2 3
	rh 0 status
}
