# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# Things that happen while apply runs, which is stopped at its first write to rail 1 for them.

start_applying() { # [OPTION]...
	power_on rails=3 "$@"
	policy 'roce = { };'
	pause_apply_at "${RAILS[1]}" DCBX_PARAM.write
}

case_two_applies_at_once() {
	local first address
	start_applying
	forget_writes
	first=$JOB
	rh_in_background apply
	sleep 2
	expect_no_writes
	kill -CONT -- "-$first"
	wait "$first"
	finish_job 0
	expect '.changes == []'
	expect_default_qos 0 1 2
	for address in "${RAILS[@]}"; do expect_link_losses "$address" 1; done
}

case_check_does_not_wait_for_apply() {
	start_applying
	rh 1 check
	resume_apply 0
	# The check began later, but saw a node that was half done.
	run 0 railhead status
}

case_card_vanishes() {
	start_applying
	unplug "${RAILS[1]}"
	resume_apply 1
	expect 'failures | any(.check == "nic.count" or .check == "nic.driver")' \
		'.changes | at($rails[1]) | each(.result == "failed")'
	expect_default_qos 0 2
}

case_card_vanishes_after_its_write() {
	start_applying
	unplug "${RAILS[0]}"
	resume_apply 1
	expect '.changes | at($rails[0]) | each(.setting == "dcbx" and says("vanished"))'
	expect_default_qos 1 2
}

# The front-end port takes the rail's old name: a write by name would reach the wrong card.
case_devices_are_renamed() {
	local old
	start_applying frontend
	old=$(rdma_of "${RAILS[1]}")
	ip -batch - <<-EOF
		link set ${NETDEVS[1]} down
		link set ${NETDEVS[1]} name rail1
		link set rail1 up
		link set $(netdev_of "$FRONTEND") name ${NETDEVS[1]}
	EOF
	rdma dev set "$old" name roce1
	rdma dev set "$(rdma_of "$FRONTEND")" name "$old"
	NETDEVS[1]=rail1
	resume_apply 0
	expect_no_writes "$FRONTEND"
	same "the front end's ToS" "$(rdma_cm_tos "$old")" 0
	same "the rail's ToS" "$(rdma_cm_tos roce1)" 106
	expect_default_qos 0 1
}

case_revert_finds_a_renamed_netdev() {
	power_on rails=1
	policy 'roce = { };'
	rh 0 apply
	ip link set "${NETDEVS[0]}" down
	ip link set "${NETDEVS[0]}" name rail0
	rh 0 revert --wait 0
	expect_pfc rail0
}
