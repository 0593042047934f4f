# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# A port's first DSCP map, ETS and PFC share a message, and the kernel does not say which failed.

# shellcheck disable=SC1091
. /lab/sources/guest/sweep.sh

readonly QTCT_READS_A_DUMP=8

roce_node() { # [ROCE_SETTINGS]
	power_on rails=1 knobs=dcbx_firmware:0
	policy "roce = { ${1:-} };"
}

expect_commands() { # NAME COUNT
	same "the count of $1" "$(busybox awk -v name="$1" '$2 == name { print $1 }' \
		"$CARDS/${RAILS[0]}/commands")" "$2"
}

# Before the write, by the kernel after it, and to read it back.
case_the_qos_is_read_three_times() {
	roce_node
	forget_writes
	rh 0 apply
	expect_commands QTCT.read $((3 * QTCT_READS_A_DUMP))
	expect_commands CREATE_UCTX 1
	expect_default_qos 0
	expect_link_losses "${RAILS[0]}" 1
}

# The mask, and 25 metres, in the bytes of struct ieee_pfc.
case_pfc_is_sent_with_the_ports_cable_length() {
	local command
	roce_node
	dcb pfc set dev "${NETDEVS[0]}" delay 25
	for command in apply:08 revert:00; do
		ASAN_OPTIONS=detect_leaks=0 strace -f -xx -s 256 -o /tmp/trace -e trace=sendmsg \
			railhead "${command%:*}" >/dev/null
		busybox grep -qF "\\x02\\x00\\x00\\x${command#*:}\\x00\\x00\\x19\\x00" /tmp/trace ||
			fail "${command%:*} did not send the cable's length"
	done
}

case_a_slow_link_costs_one_more_probe() {
	roce_node
	knob "${RAILS[0]}" retrain_ms 3500
	forget_writes
	rh 0 apply
	expect_commands QTCT.read $((4 * QTCT_READS_A_DUMP))
}

# At the start, after five seconds, and at the deadline.
case_a_link_that_stays_down_does_not_stop_the_probes() {
	roce_node
	lose_link "${RAILS[0]}"
	forget_writes
	rh 1 check --wait 9
	expect_commands QTCT.read $((3 * QTCT_READS_A_DUMP))
}

case_an_mtu_that_is_raised_during_the_wait_is_seen() {
	power_on rails=2 mtu=1500
	policy 'rails = { mtu = 9000; };'
	lose_link "${RAILS[1]}"
	forget_writes
	rh_in_background check --wait 30
	wait_until 20 grep -q DESTROY_UCTX "$CARDS/${RAILS[0]}/commands"
	ip link set "${NETDEVS[0]}" mtu 9000
	ip link set "${NETDEVS[1]}" mtu 9000
	regain_link "${RAILS[1]}"
	finish_job 0
	expect 'findings("port.mtu") | each(.status == "pass")' \
		'[.facts.functions[].nic.rdma_mtu | values] == [4096, 4096]'
}

expect_blame() { # SETTING...
	local names
	names=$(printf '"%s",' "$@")
	rh 1 apply
	expect "results(\"failed\") | map(.setting) == [${names%,}]"
}

# The marking of congestion notifications works by itself, and so stays.
expect_refusal_to_leave_no_trace() { # SETTING COMMAND COUNT_TO_LET_PASS
	local before
	roce_node
	before=$(settings | grep -v ^cnp_)
	refuse_once "${RAILS[0]}" "$2" "$3"
	expect_blame "$1"
	expect 'results("applied") | map(select(.setting | test("^cnp") | not)) == []'
	# Half an ETS stays, in doubt.
	[[ $1 == ets ]] || same "the settings" "$(settings | grep -v ^cnp_)" "$before"
	expect_registers "${RAILS[0]}" trust=pcp pfc=00,00 pause=1,1
	rh 0 apply
	expect_default_qos 0
}

case_refused_ets() {
	expect_refusal_to_leave_no_trace ets QETCR.write 1
}

case_refused_pause() {
	expect_refusal_to_leave_no_trace pause PFCC.write 0
}

# The first write is of global pause.
case_refused_pfc() {
	expect_refusal_to_leave_no_trace pfc PFCC.write 1
}

case_refused_trust() {
	expect_refusal_to_leave_no_trace dscp_map QPTS.write 0
}

case_a_map_that_is_cut_short() {
	roce_node 'priority = 4;'
	refuse_once "${RAILS[0]}" QPDPM.write
	expect_blame dscp_map
	expect 'changes("ets") + changes("pfc") | each(.result == "refused" and says("put back"))'
	expect_registers "${RAILS[0]}" trust=pcp pfc=00,00 pause=1,1
}

case_a_short_map_stays_in_doubt_whatever_ets_shows() {
	roce_node 'priority = 4;'
	knob "${RAILS[0]}" ignore QETCR.write
	refuse_once "${RAILS[0]}" QPDPM.write
	rh 1 apply
	knob "${RAILS[0]}" ignore none
	rh 0 apply
	expect_registers "${RAILS[0]}" trust=dscp pfc=10,10
}

# The mask is set and the map is empty, whether the buffers or the trust were refused.
case_with_buffers_set_by_hand_either_may_have_failed() {
	local command
	for command in PBMC.write QPTS.write; do
		roce_node
		set_buffers_by_hand 0 131072 400000
		ethtool -A "${NETDEVS[0]}" rx on tx on
		refuse_once "${RAILS[0]}" $command
		expect_blame dscp_map pfc
		expect 'changes("pause") | each(.result == "applied" and says("PFC is no longer"))'
		rh 1 check
		rh 0 apply
		expect_registers "${RAILS[0]}" "${DEFAULT_QOS[@]}" short_of_headroom=0,0,0,0,0,0,0,0
	done
}

case_buffers_set_by_hand_get_their_headroom_in_the_same_run() {
	roce_node
	set_buffers_by_hand 0 131072 400000
	rh 0 apply
	expect_registers "${RAILS[0]}" "${DEFAULT_QOS[@]}" short_of_headroom=0,0,0,0,0,0,0,0
}

case_after_a_refused_write_of_the_buffers_a_second_apply_gives_headroom() {
	roce_node
	dcb buffer set dev "${NETDEVS[0]}" buffer-size 0:90000000 || true # dcb 6.1 hides the refusal
	rh 0 apply
	rh 0 apply
	expect_registers "${RAILS[0]}" buffers=host short_of_headroom=0,0,0,0,0,0,0,0
}

case_a_port_that_a_script_has_set_up_gets_its_headroom_at_once() {
	roce_node
	dcb app add dev "${NETDEVS[0]}" dscp-prio 26:3
	dcb buffer set dev "${NETDEVS[0]}" buffer-size 0:90000000 || true
	rh 0 apply
	expect_registers "${RAILS[0]}" buffers=host short_of_headroom=0,0,0,0,0,0,0,0
}

# The kernel finishes the message, so all three are written and stay in doubt.
case_killed_during_the_message() {
	roce_node
	knob "${RAILS[0]}" signal_at QTCT.write
	rh_in_background apply
	finish_job 137
	rh 1 check
	rh 0 apply --wait 10
	expect_default_qos 0
}

# With a rate limit between them, as in the other sweeps, the three are written one by one.
node_without_a_rate_limit() {
	new_node
	limit_rate 0 4 0
}

case_each_write_refused_once() {
	SWEEP_ONLY='QPTS|QPDPM|QTCT|QETCR|PFCC|PAOS' sweep node_without_a_rate_limit apply \
		judge_apply QPTS QPDPM QTCT QETCR PFCC PAOS
}
