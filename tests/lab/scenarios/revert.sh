# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# The journal: revert restores what was there first, wherever apply was killed.

readonly JOURNAL=/run/railhead/journal

# A node that someone has tuned by hand, so that each old value differs from a default.
tuned_node() {
	local device
	power_on rails=1 ofed
	busybox rm -rf /run/railhead
	policy 'roce = { };'
	dcb dcbx set dev "${NETDEVS[0]}" host ieee
	dcb pfc set dev "${NETDEVS[0]}" prio-pfc 4:on
	dcb app add dev "${NETDEVS[0]}" dscp-prio 26:4 40:2
	device=$(rdma_of "${RAILS[0]}")
	busybox mkdir -p "/sys/kernel/config/rdma_cm/$device"
	echo 32 >"/sys/kernel/config/rdma_cm/$device/ports/1/default_roce_tos"
	busybox rmdir "/sys/kernel/config/rdma_cm/$device"
	echo 64 >"/sys/class/infiniband/$device/tc/1/traffic_class"
	echo 5 >"/sys/class/net/${NETDEVS[0]}/ecn/roce_np/cnp_802p_prio"
	echo 1 >"/sys/class/net/${NETDEVS[0]}/ecn/roce_rp/enable/4"
	echo NCCL_DEBUG=WARN >/etc/nccl.conf
	wait_until 10 has_carrier "${NETDEVS[0]}"
}

factory_node() {
	power_on rails=1
	busybox rm -rf /run/railhead /etc/nccl.conf
	policy 'roce = { };'
}

expect_apply_then_revert() { # ORIGINAL_SETTINGS
	rh 0 apply --wait 10 # the killed run may have left a link retraining
	expect_default_qos 0
	rh 0 revert
	expect_settings "$1"
}

case_factory_settings() {
	factory_node
	expect_apply_then_revert "$(settings)"
	expect '.changes | each(.result == "applied")'
	[[ ! -e /etc/nccl.conf ]] || fail "/etc/nccl.conf was left behind"
	forget_writes
	rh 0 revert
	expect '.changes == []'
	expect_no_writes
}

case_the_first_old_value_wins() {
	local original
	tuned_node
	original=$(settings)
	rh 0 apply
	policy 'roce = { dscp = 40; priority = 5; cnp_dscp = 46; };'
	rh 0 apply
	rh 0 revert
	expect_settings "$original"
}

case_no_ready_verdict_is_left_standing() {
	factory_node
	rh 0 apply
	rh 0 revert
	run 1 railhead status
}

case_what_cannot_be_restored_is_said_and_kept() {
	local original
	tuned_node
	original=$(settings)
	rh 0 apply
	knob "${RAILS[0]}" refuse QETCR.write
	rh 1 revert
	expect 'results("failed") | map(.setting) == ["ets"] and all(.detail > "")' \
		'changes("pfc") | each(.result == "refused" and says("put back"))'
	expect_registers "${RAILS[0]}" pfc=08,08 trust=dscp "dscp_map=$DEFAULT_MAP"
	same "the ToS" "$(rdma_cm_tos "$(rdma_of "${RAILS[0]}")")" 106
	matches nccl.conf "$(</etc/nccl.conf)" NCCL_IB_TC=106
	knob "${RAILS[0]}" refuse none
	rh 0 revert
	expect '.changes | each(.from != .to)'
	expect_settings "$original"
}

case_the_switch_decides_pfc_again() {
	power_on rails=1 knobs=peer_pfc:16
	policy 'roce = { };'
	rh 0 apply
	expect_default_qos 0
	rh 0 revert
	expect '.changes | each(.result == "applied")'
	expect_registers "${RAILS[0]}" dcbx=firmware pfc=10,10

	# Killed once DCBX is back, and before the journal says so.
	rh 0 apply
	knob "${RAILS[0]}" signal_at DCBX_PARAM.write
	rh_in_background revert
	finish_job 137
	rh 0 revert
	expect_registers "${RAILS[0]}" dcbx=firmware pfc=10,10
}

case_pending_link_type() {
	power_on rails=2 link=infiniband
	policy 'rails = { link_type = "ethernet"; };'
	rh 3 apply
	rh 0 revert
	expect_stored_link_type infiniband "${RAILS[@]}"
	rh 1 check
	expect '.reboot == "none"'
}

kill_apply_at() { # COMMAND [WRITES_TO_SKIP]
	knob "${RAILS[0]}" signal_skip "${2:-0}"
	knob "${RAILS[0]}" signal_at "$1"
	rh_in_background apply
	finish_job 137
}

case_killed_after_each_driver_write() {
	local step original
	for step in QPDPM.write{," 1"} QTCT.write PFCC.write MODIFY_CONG_STATUS{," 1"} \
		MODIFY_CONG_PARAMS{," 1"} LAB_TRAFFIC_CLASS.write; do
		tuned_node
		original=${original:-$(settings)}
		# shellcheck disable=SC2086
		kill_apply_at $step
		expect_apply_then_revert "$original"
	done
}

case_killed_and_reverted_at_once() {
	local step original
	for step in DCBX_PARAM.write QPTS.write QTCT.write PFCC.write{," 1"} \
		MODIFY_CONG_PARAMS{," 1"}; do
		factory_node
		original=${original:-$(settings)}
		# shellcheck disable=SC2086
		kill_apply_at $step
		rh 0 revert
		expect_settings "$original"
	done
}

# strace kills at the start of the Nth such call. The loop ends when apply has no Nth.
kill_at_each_call() { # LEAST_COUNT SYSCALLS
	local n original status
	for ((n = 1; ; n++)); do
		tuned_node
		original=${original:-$(settings)}
		status=0
		note "killing apply at call $n of $2"
		ASAN_OPTIONS=detect_leaks=0 strace -o /tmp/trace -e "trace=$2" \
			-e "inject=$2:signal=KILL:when=$n" railhead apply >/dev/null || status=$?
		((status != 0)) || break
		same "the exit status" $status 137
		expect_apply_then_revert "$original"
	done
	((n > $1)) || fail "apply made only $((n - 1)) such calls, wanted $1 or more"
}

# The journal, the counter baselines and the report each come into place by a rename.
case_killed_before_each_file_is_replaced() {
	kill_at_each_call 2 /^rename
}

case_the_writer_of_nccl_conf_is_killed() {
	local original
	tuned_node
	original=$(settings)
	# With /var read-only, no other file of this run is synced.
	mount -o remount,bind,ro /var/lib/railhead
	traced -f -e trace=fsync -e inject=fsync:signal=KILL -- rh 1 apply
	expect 'results("failed") | map(.setting) == ["nccl_tc"]'
	file_is /etc/nccl.conf NCCL_DEBUG=WARN
	expect_apply_then_revert "$original"
}

case_killed_during_a_firmware_write() {
	power_on rails=1 link=infiniband
	policy 'rails = { link_type = "ethernet"; };'
	kill_apply_at MNVDA.write
	rh 3 apply
	expect_none tool_lock
	expect_stored_link_type ethernet "${RAILS[0]}"
	file_is "$CARDS/${RAILS[0]}/reloads_at_reboot" 1
	rh 0 revert
	expect_stored_link_type infiniband "${RAILS[0]}"
}

case_journal_with_a_torn_tail() {
	local original
	tuned_node
	original=$(settings)
	kill_apply_at PFCC.write
	printf '{"format":1,"subject":"0000:1' >>$JOURNAL
	rh 0 apply
	rh '0|1' revert
	expect_settings "$original"
}

case_a_damaged_entry_is_reported_and_the_rest_restored() {
	tuned_node
	rh 0 apply
	sed -i '/"ets"/s/.\{10\}$//' $JOURNAL
	rh 1 revert
	matches "the message" "$(<"$OUT.err")" damaged
	expect_pfc "${NETDEVS[0]}" 4
	file_is /etc/nccl.conf NCCL_DEBUG=WARN
}

case_link_that_has_become_the_default_route_is_not_bounced() {
	power_on rails=2
	policy 'roce = { };'
	rh 0 apply
	ip route add default via 198.18.0.254
	rh 1 revert --wait 0
	expect 'results("refused") | subjects == [$rails[0], "node"]'
	expect_link_losses "${RAILS[0]}" 1
	expect_default_qos 0
	rh 0 revert --force --wait 0
	expect '[results("applied")[].setting] ==
		["nccl_tc", "rdma_cm_tos", "cnp_priority", "cnp_dscp", "pfc", "pause", "ets",
			"dscp_map", "dcbx"]'
}

case_nccl_conf_is_a_link_to_a_mount_that_is_not_there() {
	power_on rails=1
	policy 'roce = { };'
	ln -s /tmp/shared/nccl.conf /etc/nccl.conf
	rh 0 apply
	expect '.verdict == "degraded"'
	rh 0 revert --wait 0
	same "the link" "$(readlink /etc/nccl.conf)" /tmp/shared/nccl.conf
}

case_rolling_back_to_an_earlier_policy() {
	local first
	factory_node
	rh 0 apply
	first=$(settings)
	policy 'roce = { dscp = 40; priority = 5; };'
	rh 0 apply
	policy 'roce = { };'
	rh 0 apply
	expect_settings "$first"
}
