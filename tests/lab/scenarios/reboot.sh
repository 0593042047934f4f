# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# No reboot loop: each case ends with at most one request to systemd, and a verdict to act on.

boot_node() { # [OPTION]...
	power_on rails=2 link=infiniband "$@"
	policy 'rails = { link_type = "ethernet"; }; reboot = "once";'
	start_systemd
}

expect_a_reboot() {
	rh 3 apply --boot
	expect '.rebooting'
	expect_reboot_requests 1
}

expect_no_reboot() { # STATUS [OPTION]...
	rh "$1" apply "${@:2}"
	expect '.rebooting | not'
	expect_reboot_requests 0
}

case_one_reboot_and_ready() {
	boot_node
	expect_a_reboot
	reboot_into is_ready
}

is_ready() {
	boot_node
	rh 0 apply --boot
	expect '.verdict == "ready" and .reboot == "none"'
	expect_reboot_requests 1
}

case_firmware_forgets_the_value() {
	boot_node knobs=forgets:1
	expect_a_reboot
	reboot_into wants_a_power_cycle
}

expect_power_cycle_advice() { # REBOOT_REQUESTS [OPTION]...
	boot_node "${@:2}"
	rh 1 apply --boot
	expect '.verdict == "not-ready" and .reboot == "power-cycle" and (.rebooting | not)' \
		'failures | each(says("power"))'
	expect_reboot_requests "$1"
	# A power cycle helps only with the value stored, so a forgotten one is written again.
	expect_stored_link_type ethernet "${RAILS[@]}"
}

wants_a_power_cycle() {
	expect_power_cycle_advice 1 knobs=forgets:1
	((BOOT == 3)) || reboot_into wants_a_power_cycle
}

case_firmware_asks_for_a_power_cycle() {
	boot_node knobs=refuse:MFRL.write
	expect_no_reboot 3 --boot
	expect '.reboot == "power-cycle"'
	reboot_into still_pending_after_a_reboot_by_hand
}

still_pending_after_a_reboot_by_hand() {
	expect_power_cycle_advice 0
	expect_firmware_writes "${RAILS[@]}"
}

case_firmware_never_takes_the_value() {
	boot_node knobs=ignore:MNVDA.write
	expect_no_reboot 1 --boot
	expect 'changes("link_type") | each(.result == "failed" and .detail > "")'
	reboot_into never_taken_after_a_reboot_by_hand
}

never_taken_after_a_reboot_by_hand() {
	boot_node knobs=ignore:MNVDA.write
	expect_no_reboot 1 --boot
}

case_diskless_node() {
	boot_node diskless
	expect_no_reboot 3 --boot
	expect '.verdict == "reboot-required"'
}

case_unit_restarted_on_a_running_node() {
	boot_node
	policy
	rh 0 apply --boot
	policy 'rails = { link_type = "ethernet"; }; reboot = "once";'
	expect_no_reboot 3 --boot
}

case_slurmd_already_runs() {
	boot_node
	ulimit -l unlimited
	start_daemon slurmd
	expect_no_reboot 3 --boot
}

case_apply_by_hand() {
	boot_node
	expect_no_reboot 3
	# The value was written by an earlier run.
	expect_no_reboot 3 --boot
}

case_policy_says_never() {
	boot_node
	policy 'rails = { link_type = "ethernet"; };'
	expect_no_reboot 3 --boot
}

case_no_system_bus() {
	power_on rails=2 link=infiniband
	policy 'rails = { link_type = "ethernet"; }; reboot = "once";'
	rh 3 apply --boot
	expect '.rebooting | not'
	matches "the message" "$(<"$OUT.err")" reboot
}

case_node_runs_kubernetes() {
	boot_node
	start_daemon kubelet
	expect_no_reboot 3 --boot
}

case_write_fails_in_one_boot_and_works_in_the_next() {
	boot_node knobs=ignore:MNVDA.write
	expect_no_reboot 1 --boot
	reboot_into gets_its_one_reboot
}

gets_its_one_reboot() {
	boot_node
	expect_a_reboot
}
