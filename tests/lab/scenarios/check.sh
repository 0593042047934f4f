# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# The commands that only read, and what they publish.

case_healthy_node() {
	local findings
	power_on frontend nvswitch
	rh 0 check
	expect '.verdict == "ready" and .source == "live"' 'troubles == []' \
		'[.rails[].nic] == $rails' '.rails | each(.distance == "PIX")' \
		'findings("host.verbs") | each(.status == "pass")'
	findings=$(jq -c .findings "$OUT")
	rh 0 check --from - <"$OUT"
	same "the findings from the report" "$(jq -c .findings "$OUT")" "$findings"
	run 0 railhead topo
	matches topo "$(<"$OUT")" "${RAILS[7]#0000:}"
	expect_no_writes
}

case_slow_link() {
	power_on rails=4
	policy
	fault "${RAILS[3]}" CAP_EXP+12.w=0085
	fault "${NIC_PORTS[3]}" CAP_EXP+12.w=0085
	rh 1 check
	expect 'troubles | map([.check, .subject]) == [["pcie.link", $rails[3]]]' \
		'troubles | each(says("slot 34"))'
}

case_gpu_off_the_bus() {
	power_on rails=3
	policy
	fault "${GPUS[1]}" 0.w=ffff
	rh 1 check
	expect "troubles | map([.check, .subject]) == [[\"gpu.alive\", \"${GPUS[1]}\"]]"
}

case_pulled_cable() {
	power_on rails=3
	policy
	lose_link "${RAILS[2]}"
	rh 1 check
	expect 'troubles | map([.check, .subject]) == [["port.state", $rails[2]]]' \
		'troubles | each(says("no cable"))'
}

case_the_driver_says_why_a_link_is_down() {
	power_on rails=2
	policy
	lose_link "${RAILS[0]}" "$BAD_SIGNAL"
	lose_link "${RAILS[1]}" "$TOO_HOT"
	rh 1 check
	expect 'troubles | at($rails[0]) | each(says("bad signal"))' \
		'troubles | at($rails[1]) | each(says("overheated"))'
}

case_infiniband_port_faults() {
	power_on link=infiniband
	knob "${RAILS[1]}" sm_lid 0
	knob "${RAILS[4]}" speed 200
	rh 1 check
	expect 'failures | map([.check, .subject]) | sort ==
			[["port.rate", $rails[4]], ["port.state", $rails[1]]]' \
		'failures | at($rails[1]) | each(says("subnet manager"))'
}

case_infiniband_subnet() {
	power_on rails=2 link=infiniband
	policy 'infiniband = { pkeys = [ 0xffff ]; };'
	rh 0 check
	expect 'troubles == []' 'findings("ib.sm") + findings("ib.pkey") | each(.status == "pass")'
	policy 'infiniband = { pkeys = [ 0x8012 ]; sharp = true; };'
	rh 1 check
	expect 'failures | map(.check) | unique == ["ib.pkey", "ib.sharp"]'
}

case_wait_lets_a_link_come_up() {
	power_on rails=2
	policy
	lose_link "${RAILS[0]}"
	(sleep 2 && regain_link "${RAILS[0]}") &
	rh 0 check --wait 30
	((SECONDS < 20)) || fail "check went on waiting after the link came up"
}

case_machine_without_a_gpu() {
	power_on rails=0 modules=none
	rh 1 check
	expect 'failures | any(.check == "gpu.count")' '.rails == []'
}

case_ordinary_user() {
	power_on rails=2
	policy 'roce = { };'
	as_user rh 1 check
	expect '[.rails[].nic] == $rails' 'findings("pcie.link") | each(.status == "pass")' \
		'findings("pcie.acs") | each(.status == "unknown" and says("root"))'
	[[ ! -e /run/railhead/report.json ]] || fail "an ordinary user's report was published"
	as_user run 2 railhead apply
	matches "the message" "$(<"$OUT.err")" root
	expect_no_writes
}

case_status_follows_the_last_full_run() {
	power_on rails=2
	policy
	run 1 railhead status
	rh 0 check
	rh 0 status
	expect '.verdict == "ready"'
	as_user run 0 railhead status

	lose_link "${RAILS[0]}"
	rh 1 check --only port.state
	run 0 railhead status
	rh 1 check
	rh 1 status
	expect '.verdict == "not-ready" and (.reason | test("port.state"))'

	regain_link "${RAILS[0]}"
	rh 0 check
	run 0 railhead status
	run '0|1' railhead status --last-failure
	matches "the last failure" "$(<"$OUT")" port.state
}

case_status_rejects_the_report_of_another_boot() {
	power_on rails=1
	policy
	rh 0 check
	cp /run/railhead/report.json "$CASE_DIR/ready.json"
	reboot_into report_of_another_boot
}

report_of_another_boot() {
	install -D "$CASE_DIR/ready.json" /run/railhead/report.json
	run 1 railhead status
	matches "the message" "$(cat "$OUT" "$OUT.err")" boot
}

case_bad_input_changes_nothing() {
	power_on rails=2 link=infiniband modules=rdma
	policy 'rails = { link_type = "ethernet"; };' 'roce = { priorty = 3; };'
	run 2 railhead apply
	matches "the message" "$(<"$OUT.err")" 'policy.conf:2.*priorty.*priority'
	policy 'rails = { link_type = "ethernet"; };'
	run 2 railhead apply --frce
	matches "the message" "$(<"$OUT.err")" frce
	run 2 railhead apply --policy /etc/railhead/absent.conf
	matches "the message" "$(<"$OUT.err")" absent.conf
	run 2 railhead apply --root /
	matches "the message" "$(<"$OUT.err")" root
	expect_not_loaded nvidia_peermem
	expect_firmware_writes
}

case_only_rails_get_firmware_commands_and_each_once() {
	local reads
	power_on rails=2 frontend
	policy
	forget_writes
	# It takes a read for each record that earlier cases have logged, and those are slow to trace.
	busybox mount --bind /dev/null /dev/kmsg
	traced -f --seccomp-bpf -y -e trace=read,execve -- rh 0 check
	expect_no_writes
	lacks "the front end's commands" "$(<"$CARDS/$FRONTEND/commands")" 'PTYS|QETCR|UCTX'
	reads=$(grep -oE '</sys/[^>]*/(fw_ver|state|phys_state|rate|speed|counters/\w+)>' /tmp/trace)
	matches "the firmware's reads" "$reads" "${RAILS[1]}/infiniband/[^/]+/ports/1/state"
	lacks "the firmware's reads" "$reads" "${FRONTEND%.0}"
	same "the reads made twice" "$(busybox sort <<<"$reads" | busybox uniq -d)" ""
	same "the programs run" "$(grep -c execve /tmp/trace)" 1
}
