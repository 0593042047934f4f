# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# The units' order, sandbox, timer and manual. A boot is costly, so one case has all three.

# shellcheck disable=SC1091
. /lab/sources/guest/systemd.sh

readonly VERDICT=MESSAGE_ID=6182586671e44e188d20a14881813e00
readonly UNIT_STARTING=MESSAGE_ID=7d4958e842da4a758f6c1cdc7b36dcc5
readonly USUAL_METRICS=/var/lib/prometheus/node-exporter OTHER_METRICS=/srv/metrics
readonly LABELS=/etc/kubernetes/node-feature-discovery/features.d/railhead

prepare_node() { # [METRICS_FOLDER]
	local folder=${1:-$USUAL_METRICS}
	# As packages leave it: the exporter's own, and closed to a root without capabilities.
	mkdir -p "$folder"
	chown 65534:65534 "$folder"
	METRICS=$folder/railhead.prom
	echo 'railhead_ready 1 # of the last boot' >"$METRICS"
	power_on rails=2 link=infiniband modules=none mtu=1500 iommu=identity nvswitch
	turn_on_acs
	policy 'rails = { link_type = "ethernet"; mtu = 9000; }; roce = { }; reboot = "once";' \
		'fix = [ "modules", "link-type", "roce", "mtu", "arp", "acs" ];' \
		"prometheus = { folder = \"$folder\"; };" \
		"kubernetes = { feature_folder = \"${LABELS%/*}\"; };"
	install_node
	from_manual "Turning it on"
}

case_three_boots() {
	local unit
	prepare_node
	boot_systemd
	wait_until 120 test -e /run/lab/reboot
	expect_firmware_writes "${RAILS[@]}"
	expect_stored_link_type ethernet "${RAILS[@]}"
	[[ -e /tmp/mstflint_lockfiles/${RAILS[0]}_config ]] ||
		fail "mstconfig's lock is not in the shared /tmp"
	for unit in networking railhead slurmd; do
		same "the start of $unit" "$(property $unit InactiveExitTimestampMonotonic)" 0
	done
	reboot_into comes_back_ready
}

comes_back_ready() {
	matches "the console" "$(</lab/out/console)" 'reboot: Restarting system'
	prepare_node
	mkdir -p "${LABELS%/*}"
	echo feature.node.kubernetes.io/railhead.ready=true >$LABELS
	echo NCCL_DEBUG=WARN >/etc/nccl.conf
	chown 65534:65534 /etc/nccl.conf
	drop_in railhead-check.timer '[Timer]' OnActiveSec=1 OnUnitInactiveSec=2 \
		RandomizedDelaySec=0 AccuracySec=100ms
	lose_link "${RAILS[1]}"
	boot_systemd
	boots_in_order
	all_fixups_were_made
	the_timer_logs_only_changes
	the_sandbox_hides_nothing_from_a_check
	a_driver_reload_is_mended_in_one_run
	reboot_into boots_though_not_ready
}

boots_in_order() {
	await storage.mount ActiveState '^active'
	await opensm.service ActiveState activating
	expect_default_qos 0 1
	[[ ! -e $METRICS ]] || fail "the last boot's metrics are still there"
	[[ ! -e $LABELS ]] || fail "the last boot's labels are still there"
	same "railhead.service before opensm" "$(property railhead.service ActiveState)" inactive
	let_opensm_start
	await railhead.service StatusText "^Waiting up to [0-9]+ s: .*$(rdma_of "${RAILS[1]}")"
	matches "the waiting process" "$(<"/proc/$(property railhead.service MainPID)/status")" \
		'NoNewPrivs:.1.Seccomp:.2'
	regain_link "${RAILS[1]}"
	await multi-user.target ActiveState '^active'
	expect_order railhead-early.service networking.service storage.mount
	expect_order network-online.target railhead.service slurmd.service
	expect_order opensm.service railhead.service kubelet.service
	from_manual "Reading the verdict"
	matches "the status" "$(<"$OUT")" 'Status: "ready: '
	metrics_say ready || fail "the boot left no metrics"
	matches "the labels" "$(<$LABELS)" 'railhead.ready=true'
	run 0 cat /run/railhead/report.json
	expect 'findings("gpu.xid") | each(.status == "pass")'
}

all_fixups_were_made() {
	local address conf=/proc/sys/net/ipv4/conf/${NETDEVS[1]}
	expect_loaded mlx5_ib ib_uverbs ib_umad rdma_ucm nvidia_peermem
	expect_firmware_writes "${RAILS[@]}"
	expect_no_mstconfig
	for address in "${RAILS[@]}"; do
		expect_cnp "$address" 48 6
		expect_registers "$address" mtu=9022
	done
	same "rdma_cm's ToS" "$(rdma_cm_tos "$(rdma_of "${RAILS[1]}")")" 106
	matches nccl.conf "$(</etc/nccl.conf)" 'NCCL_DEBUG=WARN.*NCCL_IB_TC=106'
	same "its owner" "$(busybox stat -c %u:%g /etc/nccl.conf)" 65534:65534
	file_is "/sys/class/net/${NETDEVS[1]}/mtu" 9000
	file_is "$conf/arp_ignore" 1
	same "ACS redirection" $((0x$(setpci -s "${NIC_PORTS[1]}" ECAP_ACS+6.w) & 0x2c)) 0
}

report_differs_from() { # TEXT
	[[ $(</run/railhead/report.json) != "$1" ]]
}

await_a_check() {
	wait_until 60 report_differs_from "$(</run/railhead/report.json)"
}

verdict_is() {
	[[ $(</run/railhead/report.json) == *"\"verdict\": \"$1\""* ]]
}

metrics_say() { # VERDICT
	[[ -e $METRICS && $(<"$METRICS") == *"railhead_verdict{verdict=\"$1\"} 1"* ]]
}

the_timer_logs_only_changes() {
	await_a_check
	fault "${RAILS[0]}" CAP_EXP+12.w=0085
	wait_until 60 verdict_is not-ready
	wait_until 60 metrics_say not-ready
	matches "the labels" "$(<$LABELS)" 'railhead.verdict=not-ready'
	await_a_check
	fault "${RAILS[0]}" CAP_EXP+12.w=0105
	wait_until 60 verdict_is ready
	wait_until 60 metrics_say ready
	await_a_check
	systemctl stop railhead-check.timer
	await railhead-check.service ActiveState '^inactive'
	journal $VERDICT
	expect 'map(.RAILHEAD_VERDICT) == ["ready", "not-ready", "ready"]'
	journal RAILHEAD_CHECK=pcie.link
	expect 'map([.RAILHEAD_DEVICE, .RAILHEAD_VERDICT]) == [[$rails[0], "not-ready"]]'
	from_manual "The journal"
	matches "the entries" "$(<"$OUT")" 'not-ready: pcie.link.*pcie.link: '
}

the_sandbox_hides_nothing_from_a_check() {
	local confined
	from_manual "Checking again"
	confined=$(</run/railhead/report.json)
	rh 0 check
	echo "{\"confined\": $confined, \"free\": $(<"$OUT")}" >"$OUT.both"
	OUT=$OUT.both
	expect '.confined | troubles == []' \
		'map([.findings[] | [.check, .subject, .status]]) | .[0] == .[1]' \
		'.confined.facts.host | .slurmd_running and .fabric_manager'
}

a_driver_reload_is_mended_in_one_run() {
	rmmod mlx5_ib mlx5_core
	modprobe mlx5_core
	expect_registers "${RAILS[1]}" classes=1,0,2,3,4,5,6,7
	ip -batch /run/lab/addresses
	modprobe mlx5_ib
	await railhead-reapply.service StatusText '^ready: '
	await railhead-reapply.service ActiveState '^inactive'
	expect_default_qos 0 1
	journal $UNIT_STARTING UNIT=railhead-reapply.service
	expect 'length == 1'
	same "the system's state" "$(systemctl is-system-running)" running
}

boots_though_not_ready() {
	prepare_node $OTHER_METRICS
	from_manual "Changing the waits"
	from_manual "Metrics in another folder"
	lose_link "${RAILS[1]}"
	boot_systemd
	let_opensm_start
	await multi-user.target ActiveState '^active'
	same "railhead.service's result" "$(property railhead.service Result)" exit-code
	matches "its status" "$(property railhead.service StatusText)" '^not-ready: port.state'
	run 0 systemctl is-active slurmd.service
	run 0 systemctl is-active kubelet.service
	run 0 systemctl is-active railhead-check.timer
	same "the jitter" "$(property railhead-check.timer RandomizedDelayUSec)" 2min
	rh 1 status
	metrics_say not-ready || fail "the boot left no metrics in $OTHER_METRICS"
	rm "$METRICS" $LABELS
	run 0 systemctl start railhead-check.service
	matches "the labels" "$(<$LABELS)" 'railhead.check=port.state'
	metrics_say not-ready || fail "the check left no metrics in $OTHER_METRICS"
	as_user run 0 railhead export nccl-env
	file_is "$OUT" "export NCCL_IB_HCA='=$(rdma_of "${RAILS[0]}"):1'"$'\n'"export NCCL_IB_TC=106"
	matches "its notes" "$(<"$OUT.err")" 'not ready: port.state.*left out: its port is not active'
	expect_firmware_writes "${RAILS[@]}"
	the_sandbox_allows_the_checks_reads
	expect_whole_manual_was_run
}

the_sandbox_allows_the_checks_reads() {
	log_xid "${GPUS[0]}" '63, Row Remapper: New row marked for remapping'
	busybox mknod /dev/nvidiactl c 195 255
	busybox mknod /dev/nvidia0 c 195 0
	cat >/run/lab/try <<-'EOF'
		for try in ': <>/dev/nvidiactl' ': <>/dev/nvidia0' ': </dev/kmsg' ': >/dev/kmsg' \
			'read -rt 1 </proc/kmsg' 'busybox dmesg' ': </dev/ttyS0' ': </dev/mem' \
			': >/etc/kubernetes/other'; do
			! bash -c "$try" &>/dev/null || echo "$try"
		done >/run/railhead/allowed
	EOF
	knob "${RAILS[0]}" module_heat 75
	drop_in railhead-check.service '[Service]' 'ExecStartPost=/bin/bash /run/lab/try'
	systemctl daemon-reload
	run 0 systemctl start railhead-check.service
	file_is /run/railhead/allowed $': <>/dev/nvidiactl\n: <>/dev/nvidia0\n: </dev/kmsg'
	run 0 cat /run/railhead/report.json
	expect 'findings("gpu.xid") | each(.status == "warn" and says("Xid 63"))' \
		'findings("port.module") | at($rails[0]) | each(.status == "warn" and says("75.0 C"))'
}
