# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# Reads and tools that never return.

# Through a pipe, which closes only when no process that railhead left behind holds it.
check_in_time() {
	local start=$SECONDS
	run 1 bash -o pipefail -c 'railhead check --json 2>&1 | cat'
	((SECONDS - start < 20)) || fail "check took $((SECONDS - start)) s"
}

case_one_card_stalls() {
	local left
	power_on
	knob "${RAILS[2]}" stall_rdma 1
	ip link set "${NETDEVS[6]}" carrier off
	check_in_time
	expect 'troubles | subjects == [$rails[2], $rails[6]]' \
		'troubles | at($rails[2]) | each(.status == "unknown")' \
		'troubles | at($rails[6]) | each(.check == "port.state" and .status == "fail")'
	left=$(count_processes railhead)
	check_in_time
	check_in_time
	expect 'troubles | subjects == [$rails[2], $rails[6]]'
	same "the count of stuck processes" "$(count_processes railhead)" "$left"

	knob "${RAILS[2]}" stall_rdma 0
	ip link set "${NETDEVS[6]}" carrier on
	rh 0 check
	same "the count of stuck processes" "$(count_processes railhead)" 0
}

case_every_card_stalls() {
	local address
	power_on
	for address in "${RAILS[@]}"; do knob "$address" stall_rdma 1; done
	check_in_time
	expect 'failures | subjects | contains($rails)'
}

# This read holds the kernel's lock on all network configuration.
case_a_dcb_read_stalls() {
	power_on
	knob "${RAILS[2]}" stall_dcb 1
	check_in_time
	expect 'failures | at($rails[2]) | each(.status == "unknown")' \
		'findings("pcie.link") | each(.status == "pass")'
}

case_apply_configures_the_other_cards() {
	power_on rails=3
	policy 'roce = { };'
	knob "${RAILS[1]}" stall_rdma 1
	rh 1 apply --wait 2
	expect 'failures | subjects == [$rails[1]]'
	expect_default_qos 0 2
}

case_mstconfig_hangs_on_one_card() {
	power_on rails=2 link=infiniband
	mstconfig_mode hang "${RAILS[0]}"
	policy 'rails = { link_type = "ethernet"; };'
	rh 1 apply --timeout 5
	expect 'changes("link_type") | at($rails[0]) | each(says("time|answer|finish"))'
	expect_firmware_writes "${RAILS[1]}"
	# SIGKILL alone could leave the card's semaphore taken.
	matches "the calls of mstconfig" "$(</run/card/calls)" "terminated on ${RAILS[0]}"
	same "the count of mstconfig" "$(count_processes mstconfig)" 0
}

case_hung_driver_holds_the_lock_of_all_networking() {
	local left
	power_on rails=2
	policy
	knob "${RAILS[0]}" stall_dcb 1
	rh 1 check --timeout 6
	rh 1 check --timeout 6
	left=$(count_processes railhead)
	rh 1 check --timeout 6
	expect 'findings("port.state") | subjects == [$rails[1]]'
	same "the count of stuck processes" "$(count_processes railhead)" "$left"
	knob "${RAILS[0]}" stall_dcb 0
}
