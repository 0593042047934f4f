# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# Faults that leave every port up and the job slow, through the real driver's ethtool calls.

readonly COPPER=0 SFF8636_OPTICS=2

lossless_node_with_a_baseline() {
	power_on rails=2
	policy 'roce = { };'
	rh 0 apply
	rh 0 check
}

# A minute's worth at 400 Gb/s, with the raw errors, pauses and marks that a sound link has.
carry_traffic() { # ADDRESS
	knob "$1" sent_mib 2000000
	knob "$1" received_mib 2000000
	knob "$1" corrected_bits 250000
	knob "$1" paused_us 1500000
	knob "$1" pausing_us 400000
	knob "$1" congestion_marks 900000
}

expect_only() { # CHECK STATUS ADVICE_PATTERN
	expect "troubles | map([.check, .status, .subject]) == [[\"$1\", \"$2\", \$rails[1]]]" \
		"troubles | each(.advice | test(\"$3\"))"
}

second_rail() { # FILTER
	expect ".facts.functions[] | select(.address == \$rails[1]) | .nic | $1"
}

statistic() { # NAME
	ethtool -S "${NETDEVS[1]}" | busybox awk -v name="$1:" '$1 == name { print $2 }'
}

module_field() { # LABEL
	ethtool -m "${NETDEVS[1]}" | busybox awk -F ' : ' -v label="$1" 'index($1, label) && !seen++ { print $2 }'
}

case_a_busy_link_is_sound_and_agrees_with_ethtool() {
	lossless_node_with_a_baseline
	carry_traffic "${RAILS[0]}"
	carry_traffic "${RAILS[1]}"
	knob "${RAILS[1]}" crc_errors 7
	knob "${RAILS[1]}" sequence_errors 12
	rh 0 check
	expect 'troubles == []' \
		'[findings("port.errors", "port.ber", "port.module", "roce.loss")[].status] | unique == ["pass"]'
	second_rail ".corrected_bits.value == $(statistic rx_corrected_bits_phy) and .corrected_bits.rise == 250000"
	second_rail ".wire_crc_errors.value == $(statistic rx_crc_errors_phy) and .wire_crc_errors.rise == 7"
	second_rail ".paused_us.value == $(statistic rx_prio3_pause_duration) and .paused_us.rise == 1500000"
	second_rail ".pausing_us.value == $(statistic tx_prio3_pause_duration)"
	second_rail ".lossless_sent_mib.value * 1048576 == $(statistic tx_prio3_bytes)"
	second_rail ".rdma_sent_mib.value * 1048576 == $(statistic tx_vport_rdma_unicast_bytes)"
	second_rail '.port_xmit_mib.rise == 2000000 and .packet_seq_err.rise == 12 and .np_cnp_sent.rise == 900000'
	run 0 railhead export prometheus
	matches metrics "$(<"$OUT")" "railhead_rail_pause_seconds_total.address=\"${RAILS[1]}\",direction=\"received\". 1.5"
	matches metrics "$(<"$OUT")" "railhead_module_light_dbm.address=\"${RAILS[1]}\",direction=\"received\",lane=\"3\". 1.76"
}

case_rising_errors() {
	power_on rails=2
	policy
	rh 0 check
	knob "${RAILS[1]}" corrected_bits 1000000000
	rh 0 check
	expect_only port.ber warn "Clean and reseat"
	knob "${RAILS[1]}" phy_symbol_errors 100000
	rh 0 check
	expect_only port.ber warn "Clean and reseat"
	expect 'troubles | each(says("could not repair: 100000"))'
	knob "${RAILS[1]}" crc_errors 100000
	knob "${RAILS[1]}" light 800
	rh 1 check
	expect_only port.errors fail "receives -11.0 dBm on lane 3"
	knob "${RAILS[1]}" light 15000
	run 0 railhead clear "${RAILS[1]}"
	rh 0 check
	expect 'troubles == []'
}

expect_module_faults() {
	knob "${RAILS[1]}" latched_reads 0
	knob "${RAILS[1]}" light 1500
	rh 0 check
	expect_only port.module warn "Clean and reseat the fibre"
	expect 'troubles | each(.found == "receives -8.2 dBm on lane 3" and .wanted == "at least -7.4 dBm")'
	expect_none latched_reads "${RAILS[1]}"
	matches "ethtool's light" "$(ethtool -m "${NETDEVS[1]}")" '0.1500 mW / -8.24 dBm'
	matches "ethtool's limit" "$(module_field 'rx power low warning threshold')" '-7.40 dBm'
	second_rail ".module_serial == \"$(module_field 'Vendor SN')\" and .module_part == \"$(module_field 'Vendor PN')\""
	second_rail ".module_vendor == \"$(module_field 'Vendor name')\""
	knob "${RAILS[1]}" light 15000
	knob "${RAILS[1]}" module_heat 83
	rh 0 check
	expect_only port.module warn "airflow"
	expect 'troubles | each(says("alarm limit: it runs at 83.0 C"))'
	matches "ethtool's heat" "$(module_field 'Module temperature')" '^83.00 degrees C'
	knob "${RAILS[1]}" module_heat 50
}

case_a_dim_lane_and_a_hot_module() {
	power_on rails=2
	policy
	expect_module_faults
	knob "${RAILS[1]}" module_kind $SFF8636_OPTICS
	expect_module_faults
	knob "${RAILS[1]}" module_kind $COPPER
	rh 0 check
	expect 'findings("port.module") | at($rails[1]) | each(.status == "skip" and says("copper.*LAB-400G"))'
}

case_the_prolog_reuses_the_modules_reading() {
	power_on rails=2
	policy 'checks = { fail = [ "port.module" ]; }; slurm = { action = "log"; };'
	knob "${RAILS[1]}" module_heat 75
	rh 1 check
	forget_writes
	run 0 railhead slurm-prolog
	lacks "the prolog's commands" "$(<"$CARDS/${RAILS[1]}/commands")" 'MCIA|QUERY_CONG_STATISTICS'
	run 0 cat /run/railhead/report.json
	expect_only port.module fail "airflow"
	expect 'troubles | each(says("read [0-9]+ s ago"))'
}

prolog_finds() { # [CHECK]
	run 0 railhead slurm-prolog
	run 0 cat /run/railhead/report.json
	expect "failures | map(.check) | unique == ([\"${1:-}\"] - [\"\"])"
}

case_the_prolog_reuses_qos_only_while_it_holds() {
	local kept
	power_on rails=2
	policy 'roce = { }; slurm = { action = "log"; };'
	rh 0 apply
	forget_writes
	kept=$(busybox stat -c %i /run/railhead/kept-{qos,statistics}.json)
	prolog_finds
	lacks "the prolog's commands" "$(<"$CARDS/${RAILS[1]}/commands")" 'QETCR|QUERY_VPORT_COUNTER'
	same "the kept files" "$(busybox stat -c %i /run/railhead/kept-{qos,statistics}.json)" "$kept"

	# Mended since the last check.
	dcb app replace dev "${NETDEVS[1]}" dscp-prio 26:0
	rh 1 check
	dcb app replace dev "${NETDEVS[1]}" dscp-prio 26:3
	prolog_finds

	knob "${RAILS[1]}" speed 100
	lose_link "${RAILS[1]}"
	prolog_finds port.state
	regain_link "${RAILS[1]}"
	prolog_finds port.rate
	knob "${RAILS[1]}" speed 400
	lose_link "${RAILS[1]}"
	regain_link "${RAILS[1]}"
	rh 0 check

	dcb pfc set dev "${NETDEVS[0]}" prio-pfc all:off
	busybox sleep 1
	wait_until 10 link_is "${RAILS[0]}" up
	prolog_finds roce.qos
}

case_the_timer_reads_the_modules_in_turn() {
	local read=
	power_on rails=4
	policy
	rh 0 check
	for _ in 1 2; do
		busybox sleep 1
		forget_writes
		run 0 railhead check --periodic
		read+=$(grep -l MCIA "$CARDS"/*/commands)$'\n'
	done
	same "reads in two runs" "$(grep -c . <<<"$read")" 6
	same "modules read" "$(busybox sort -u <<<"$read" | grep -c .)" 4
}

case_pause_storms() {
	lossless_node_with_a_baseline
	carry_traffic "${RAILS[0]}"
	carry_traffic "${RAILS[1]}"
	knob "${RAILS[1]}" paused_us 25000000
	rh 0 check
	expect_only roce.loss warn "behind the switch"
	knob "${RAILS[1]}" storm_warnings 4
	knob "${RAILS[1]}" storm_errors 3
	rh 0 check
	expect_only roce.loss warn "this host"
	second_rail ".pause_storm_errors.value == $(statistic tx_pause_storm_error_events)"
}

case_a_job_outside_the_lossless_priority() {
	lossless_node_with_a_baseline
	knob "${RAILS[1]}" traffic_priority 0
	carry_traffic "${RAILS[1]}"
	knob "${RAILS[1]}" sequence_errors 900000
	rh 0 check
	expect_only roce.loss warn "NCCL_IB_TC"
}

# The link type is the one stored setting of the model, and the tool is the real one.
case_pinned_firmware_settings() {
	power_on rails=2
	policy 'rails = { nvconfig = { link_type_p1 = 2; }; };'
	rh 0 check
	expect 'findings("nic.nvconfig") | each(.status == "skip")'
	expect_no_mstconfig
	rh 0 apply
	expect 'findings("nic.nvconfig") | each(.status == "pass")'
	knob "${RAILS[1]}" next_link_type 1
	forget_writes
	run 0 railhead check --periodic
	expect_no_mstconfig
	rh 0 apply
	expect_only nic.nvconfig warn "set LINK_TYPE_P1=2"
	policy 'rails = { nvconfig = { LINK_TYPE_P1 = 1; }; };'
	rh 1 check
	expect 'failures | map([.check, .found, (.advice | test("mstconfig"))]) ==
		[["nic.nvconfig", "LINK_TYPE_P1=2", true], ["nic.nvconfig", "LINK_TYPE_P1=2", false]]'
	policy 'rails = { nvconfig = { ATS_ENABLED = false; ATS_ENABELD = 0; }; };'
	run 0 railhead check --periodic
	rh 0 check
	expect 'findings("nic.nvconfig") | each(.status == "warn" and says("knows no setting ATS_ENABELD Correct"))'
}

# As in the timer's unit.
case_firmware_settings_are_not_asked_for_under_a_read_only_sys() {
	power_on rails=1
	policy 'rails = { nvconfig = { LINK_TYPE_P1 = 2; }; };'
	mount -o remount,bind,ro /sys
	run 0 railhead check --periodic
	rh 0 check
	expect 'troubles == []' 'findings("nic.nvconfig") | each(.status == "skip")'
}
