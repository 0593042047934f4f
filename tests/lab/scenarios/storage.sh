# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# Full and read-only file systems: no change without its record, and no stale "ready".

fill() { # DIRECTORY
	! cat /dev/zero >"$1/filler" 2>/dev/null || fail "$1 did not fill up"
}

expect_no_unrecorded_link_type() {
	policy 'rails = { link_type = "ethernet"; };'
	rh 1 apply
	expect 'changes("link_type") | each(.result != "pending-reboot")' \
		'changes("link_type") | each(says("/var/lib/railhead"))'
	expect_firmware_writes
	run 1 railhead status
}

case_read_only_var() {
	power_on rails=2 link=infiniband
	mount -o remount,bind,ro /var/lib/railhead
	expect_no_unrecorded_link_type
}

case_full_var() {
	power_on rails=2 link=infiniband
	mount -t tmpfs -o size=16k tmpfs /var/lib/railhead
	fill /var/lib/railhead
	expect_no_unrecorded_link_type
}

case_qos_needs_no_var() {
	power_on rails=2
	mount -o remount,bind,ro /var/lib/railhead
	policy 'roce = { };'
	rh 0 apply
	expect_default_qos 0 1
}

ready_node_with_a_full_run() {
	power_on rails=2
	policy
	rh 0 check
	run 0 railhead status
	mount -o remount,size=1m /run
	fill /run
}

case_full_run_leaves_no_old_ready() {
	ready_node_with_a_full_run
	ip link set "${NETDEVS[0]}" carrier off
	rh 1 check
	run 1 railhead status
}

case_full_run_loses_no_old_value() {
	local original
	ready_node_with_a_full_run
	original=$(settings)
	policy 'roce = { };'
	rh 1 apply
	run 1 railhead status
	rm /run/filler
	rh 0 apply
	rh 0 revert
	expect_settings "$original"
}

case_read_only_etc() {
	power_on rails=2
	policy 'roce = { };'
	mount -o bind,ro /etc /etc
	rh 1 apply
	expect 'results("failed") | map(.setting) == ["nccl_tc"] and all(says("read-only"))'
	expect_default_qos 0 1
}
