# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# After a refused write, the driver's answer no longer shows what the card does.

roce_node() { # [ROCE_SETTINGS]
	power_on rails=1
	policy "roce = { ${1:-} };"
}

expect_doubt() { # ADVICE
	local filter="findings(\"roce.qos\") | each(.status == \"fail\" and says(\"$1\"))"
	rh 1 check
	expect "$filter"
	rh 1 check --from - <"$OUT"
	expect "$filter"
}

case_the_map_is_refused_for_a_whole_apply() {
	roce_node 'priority = 4;'
	knob "${RAILS[0]}" refuse QPDPM.write
	rh 1 apply
	rh 1 apply
	expect_registers "${RAILS[0]}" trust=pcp
	knob "${RAILS[0]}" refuse none
	expect_doubt "railhead apply"
	rh 0 apply
	expect_registers "${RAILS[0]}" trust=dscp pfc=10,10
}

case_a_map_that_was_finished_by_hand_is_still_in_doubt() {
	roce_node 'priority = 4;'
	refuse_once "${RAILS[0]}" QPDPM.write
	rh 1 apply --state-dir /tmp/elsewhere
	dcb app add dev "${NETDEVS[0]}" dscp-prio 26:4 48:6
	expect_registers "${RAILS[0]}" trust=pcp
	expect_doubt "railhead apply"
	rh 0 apply
	expect_registers "${RAILS[0]}" trust=dscp
}

# The driver has then lost count of the entries, and never trusts DSCP again.
case_a_refused_delete_takes_a_driver_reload() {
	roce_node
	rh 0 apply
	refuse_once "${RAILS[0]}" QPDPM.write
	rh 1 revert
	expect_registers "${RAILS[0]}" pfc=00,00 pause=1,1
	rh 1 apply
	expect 'changes("dscp_map") | each(.result == "refused" and says("devlink dev reload"))'
	expect_registers "${RAILS[0]}" trust=pcp
	expect_doubt "devlink dev reload pci/${RAILS[0]}"
	reload_driver "${RAILS[0]}"
	rh 0 apply
	expect_default_qos 0
}

case_a_map_beyond_repair_leaves_global_pause_on() {
	roce_node 'priority = 4;'
	refuse_once "${RAILS[0]}" QPDPM.write
	rh 1 apply
	# The map is now written anew: one entry is added, and then the first delete is refused.
	refuse_once "${RAILS[0]}" QPDPM.write 1
	rh 1 apply
	expect 'changes("dscp_map") | each(.result == "failed" and says("devlink dev reload"))'
	expect_registers "${RAILS[0]}" pfc=00,00 pause=1,1
}

# The driver does not notice, and the interface is up with no carrier.
case_the_port_stays_off_after_a_change_of_pfc() {
	local command
	roce_node
	for command in apply revert; do
		refuse_once "${RAILS[0]}" PAOS.write 1
		rh 1 $command --wait 1
		expect_registers "${RAILS[0]}" port=off
		follow_advice 'ip link '
		wait_until 10 has_carrier "${NETDEVS[0]}"
	done
}

case_half_an_ets_is_not_called_the_default() {
	roce_node
	limit_rate 0 3 1 # so that the map has a message of its own, before ETS
	knob "${RAILS[0]}" refuse QETCR.write
	rh 1 apply
	expect_registers "${RAILS[0]}" classes=0,0,0,3,0,0,6,0 groups=7,7,7,7,7,7,7,7
	expect 'failures | each(says("driver default") | not)' \
		'changes("dscp_map") | each(.result == "applied" and says("not put back"))' \
		'changes("pfc") | each(.result == "refused" and says("ets, which failed"))'
	knob "${RAILS[0]}" refuse none
	rh 0 revert
	expect 'changes("ets") | each(.from != .to and .to == "driver default")'
	expect_registers "${RAILS[0]}" classes=1,0,2,3,4,5,6,7
}

expect_failure_to_leave_the_port_as_it_was() { # KNOB COMMAND SETTING
	local before
	roce_node
	rh 0 apply
	before=$(settings)
	policy 'roce = { dscp = 24; priority = 4; };'
	knob "${RAILS[0]}" "$1" "$2"
	rh 1 apply
	expect "results(\"failed\") | map(.setting) == [\"$3\"]" 'results("applied") == []' \
		'changes("dscp_map") | each(says("put back"))' '.changed'
	expect_settings "$before"
	expect_default_qos 0
}

case_refused_pfc_takes_the_rest_back() {
	expect_failure_to_leave_the_port_as_it_was refuse PFCC.write pfc
}

case_ignored_pfc_takes_the_rest_back() {
	expect_failure_to_leave_the_port_as_it_was ignore PFCC.write pfc
}
