# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# The default lossless QoS, on both flavours of the driver and on cards that do not obey.

case_plan_changes_nothing() {
	power_on rails=2
	policy 'roce = { };'
	rh 0 plan
	expect '.changes | each(.result == "planned")' \
		'[.changes[].setting] | unique == ["cnp_dscp", "cnp_priority", "dcbx", "dscp_map",
			"ets", "nccl_tc", "pause", "pfc", "rdma_cm_tos"]' \
		'changes("pfc") | each(.from == "none" and .to == "3")'
	expect_no_writes
	same "the ToS" "$(rdma_cm_tos "$(rdma_of "${RAILS[0]}")")" 0
	[[ ! -e /etc/nccl.conf ]] || fail "plan wrote /etc/nccl.conf"
}

case_no_qos_without_a_roce_section() {
	power_on rails=2
	policy
	rh 0 apply
	expect '.changes == []'
	expect_no_writes
}

case_inbox_driver() {
	power_on rails=2
	policy 'roce = { };'
	rh 1 check
	expect 'failures | map(.check) | unique == ["roce.ecn", "roce.qos", "roce.tos"]'
	rh 0 apply
	expect 'troubles == []' 'changes("ecn") + changes("traffic_class") == []'
	expect_default_qos 0 1
	expect_cnp "${RAILS[0]}" 48 6
	expect_cnp "${RAILS[1]}" 48 6
	matches "the cable length" "$(dcb pfc show dev "${NETDEVS[0]}" delay)" 'delay 7 '
}

case_ofed_driver() {
	local n
	power_on rails=2 ofed
	policy 'roce = { };'
	rh 0 apply
	expect 'troubles == []'
	expect_default_qos 0 1
	for n in 0 1; do
		expect_cnp "${RAILS[n]}" 48 6
		file_is "/sys/class/net/${NETDEVS[n]}/ecn/roce_np/enable/3" 1
		file_is "/sys/class/net/${NETDEVS[n]}/ecn/roce_rp/enable/3" 1
		file_is "/sys/class/infiniband/$(rdma_of "${RAILS[n]}")/tc/1/traffic_class" \
			"Global tclass=106"
	done
	forget_writes
	rh 0 apply
	expect_no_writes
}

case_mends_only_what_differs() {
	power_on rails=2
	policy 'roce = { };'
	rh 0 apply
	dcb app add dev "${NETDEVS[1]}" dscp-prio 26:4
	dcb app del dev "${NETDEVS[1]}" dscp-prio 48:6
	rh 1 check
	expect 'failures | map([.check, .subject]) == [["roce.qos", $rails[1]]]'
	forget_writes
	rh 0 apply
	expect '.changes | map([.setting, .subject]) == [["dscp_map", $rails[1]]]'
	expect_default_qos 1
	expect_no_writes "${RAILS[0]}"
	expect_link_losses "${RAILS[1]}" 1
}

case_waits_for_the_link_that_pfc_bounced() {
	power_on rails=2
	policy 'roce = { };'
	knob "${RAILS[1]}" retrain_ms 3000
	rh 0 apply
	expect 'troubles == []'
	file_is "/sys/class/net/${NETDEVS[1]}/carrier" 1
}

# No link returns until all have fallen, so a wait after each card would never end.
case_waits_for_all_links_at_once() {
	local address
	power_on rails=3
	policy 'roce = { };'
	for address in "${RAILS[@]}"; do knob "$address" retrain_ms 600000; done
	rh_in_background apply
	wait_until 30 has_no_carrier "${NETDEVS[@]}"
	for address in "${RAILS[@]}"; do
		knob "$address" retrain_ms 100
		lose_link "$address"
		sleep 0.1 # the firmware looks at its links fifty times a second
		regain_link "$address"
	done
	finish_job 0
}

case_one_card_refuses_and_seven_are_configured() {
	power_on
	policy 'roce = { };'
	refuse_once "${RAILS[2]}" PFCC.write 1
	rh 1 apply
	expect 'results("failed") | map([.setting, .subject]) == [["pfc", $rails[2]]]' \
		'results("failed") | each(says("invalid argument"))' \
		'failures | map([.check, .subject]) ==
			[["roce.qos", $rails[2]], ["roce.tos", $rails[2]]]'
	expect_default_qos 0 1 3 4 5 6 7
	expect_registers "${RAILS[2]}" pause=1,1 classes=1,0,2,3,4,5,6,7
	expect_pfc "${NETDEVS[2]}"
	run 1 railhead status
}

# One rail for each command, so that one run tries them all.
expect_each_setting_to_fail() { # KNOB RAIL_NUMBER...
	local n filters=() pairs=(dcbx:DCBX_PARAM.write dscp_map:QPDPM.write ets:QTCT.write
		pfc:PFCC.write ecn:MODIFY_CONG_STATUS cnp_dscp:MODIFY_CONG_PARAMS
		cnp_priority:MODIFY_CONG_PARAMS traffic_class:LAB_TRAFFIC_CLASS.write)
	power_on ofed
	policy 'roce = { priority = 4; };'
	# Global pause shares its register with PFC, and its failure would hold PFC up.
	ethtool -A "${NETDEVS[3]}" rx off tx off
	for n in "${@:2}"; do
		knob "${RAILS[n]}" "$1" "${pairs[n]#*:}"
		filters+=("changes(\"${pairs[n]%:*}\") | at(\$rails[$n]) |
			each(.result == \"failed\" and .detail > \"\")")
	done
	rh 1 apply
	expect "${filters[@]}" "failures | subjects | length == $(($# - 1))"
}

case_every_refusal_is_noticed() {
	expect_each_setting_to_fail refuse {0..7}
}

# The driver answers for the DCBX mode and the DSCP map from memory, and never asks the card again.
case_every_dropped_write_that_can_be_read_back_is_noticed() {
	expect_each_setting_to_fail ignore {2..7}
}

case_nccl_conf_keeps_other_lines() {
	power_on rails=1
	printf 'NCCL_DEBUG=WARN' >/etc/nccl.conf
	policy 'roce = { };'
	rh 0 apply
	policy 'roce = { dscp = 24; };'
	rh 0 apply
	same "the settings in nccl.conf" "$(grep '^[^#]' /etc/nccl.conf)" \
		$'NCCL_DEBUG=WARN\nNCCL_IB_TC=98'
	as_user run 0 cat /etc/nccl.conf
}

case_a_foreign_nccl_class_is_left_alone() {
	power_on rails=1
	echo NCCL_IB_TC=41 >/etc/nccl.conf
	policy 'roce = { };'
	rh 0 apply
	expect 'changes("nccl_tc") | each(.result == "refused" and says("nccl.conf"))' \
		'.verdict == "degraded"' 'troubles | map(.check) == ["roce.tos"]'
	file_is /etc/nccl.conf NCCL_IB_TC=41
	expect_default_qos 0
}

case_qos_that_cannot_be_compared_is_no_pass() {
	power_on rails=2
	policy ''
	knob "${RAILS[0]}" refuse PFCC.read
	rh 0 check
	expect 'findings("roce.qos") | at($rails[0]) | each(.status == "warn" and says("did not show"))'
}
