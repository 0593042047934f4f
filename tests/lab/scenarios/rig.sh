# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# The rig itself, judged by other people's tools. No case here runs railhead.

case_pci_tree() {
	local gpu_lines nic_lines
	power_on frontend nvswitch
	mapfile -t gpu_lines < <(lspci -n -d 10de:2330)
	mapfile -t nic_lines < <(lspci -n -d 15b3:)
	same "GPUs and NIC functions" "${#gpu_lines[@]} ${#nic_lines[@]}" "8 12"
	matches "a rail" "$(lspci -vv -s "${RAILS[2]}")" \
		'Physical Slot: 33.*LnkSta:.Speed 32GT/s, Width x16.*checksum good.*mlx5_core'
	matches "its path" "$(readlink "/sys/bus/pci/devices/${RAILS[2]}")" \
		"30:01.0/0000:31:00.0/${NIC_PORTS[2]}/"
	grep -q SMDL=SW_MNG "/sys/bus/pci/devices/${NVSWITCH%0}1/vpd"
	same ACS "$(setpci -s "${NIC_PORTS[0]}" ECAP_ACS+6.w)" 0000
	turn_on_acs
	same ACS "$(setpci -s "${NIC_PORTS[0]}" ECAP_ACS+6.w)" 001d

	setpci -s "${RAILS[0]}" CAP_EXP+12.w=0085
	file_is "/sys/bus/pci/devices/${RAILS[0]}/current_link_width" 16
	fault "${RAILS[0]}" CAP_EXP+12.w=0085
	file_is "/sys/bus/pci/devices/${RAILS[0]}/current_link_width" 8
	fault "${GPUS[0]}" 0.w=ffff
	same "a dead GPU's class" "$(setpci -s "${GPUS[0]}" 8.l)" ffffffff
}

case_dcb_behaves_as_mlx5() {
	power_on rails=1
	local netdev=${NETDEVS[0]} knobs=/sys/kernel/lab/${RAILS[0]}
	dcb pfc set dev "$netdev" prio-pfc 3:on
	expect_pfc "$netdev" # the firmware still owns DCBX

	dcb dcbx set dev "$netdev" host ieee
	knob "${RAILS[0]}" retrain_ms 1000
	dcb pfc set dev "$netdev" prio-pfc 3:on
	file_is "/sys/class/net/$netdev/carrier" 0
	wait_until 5 grep -q 1 "/sys/class/net/$netdev/carrier"
	dcb pfc set dev "$netdev" prio-pfc 3:on
	expect_pfc "$netdev" 3
	file_is "$knobs/link_downed" 1

	dcb app add dev "$netdev" dscp-prio 8:3
	dcb app add dev "$netdev" dscp-prio 8:4
	same "the APP table" "$(dcb -N app show dev "$netdev")" "dscp-prio 8:4 "
	dcb app del dev "$netdev" dscp-prio 8:4
	matches "the hardware's map" "$(<"$knobs/hardware_dscp_map")" '^0{9}1{7}2'

	dcb ets set dev "$netdev" tc-tsa 0:ets 6:strict tc-bw 0:100
	matches ETS "$(dcb ets show dev "$netdev" tc-bw)" '0:100 .* 6:0 '

	forget_writes
	knob "${RAILS[0]}" refuse pfc
	# dcb 6.1 exits 0 on a refusal, and later versions do not.
	dcb pfc set dev "$netdev" prio-pfc 4:on || true
	expect_pfc "$netdev" 3
	file_is "$knobs/writes" 1
}

case_ofed_files() {
	power_on rails=1 ofed
	local ecn=/sys/class/net/${NETDEVS[0]}/ecn class
	class=/sys/class/infiniband/$(rdma_of "${RAILS[0]}")/tc/1/traffic_class
	echo 112 >"$ecn/roce_np/cnp_dscp"
	echo 6 >"$ecn/roce_np/cnp_802p_prio"
	expect_cnp "${RAILS[0]}" 48 6
	echo 1 >"$ecn/roce_rp/enable/3"
	file_is "$ecn/roce_rp/enable/3" 1
	file_is "$ecn/roce_np/enable/3" 0
	file_is "$class" ""
	echo 106 >"$class"
	file_is "$class" "Global tclass=106"
	matches ETS "$(dcb ets show dev "${NETDEVS[0]}" tc-bw)" '6:100'
}

case_rdma_device() {
	power_on rails=1 link=infiniband
	local device reader
	device=$(rdma_of "${RAILS[0]}")
	matches ibv_devinfo "$(ibv_devinfo -d "$device")" 'PORT_ACTIVE.*link_layer:\s+InfiniBand'
	file_is "/sys/class/infiniband/$device/ports/1/rate" "400 Gb/sec (4X NDR)"
	knob "${RAILS[0]}" symbol_error 70000
	file_is "/sys/class/infiniband/$device/ports/1/counters/symbol_error" 65535
	start_job_on "${RAILS[0]}"
	matches "the queue pairs" "$(rdma resource show qp)" 'type RC'

	knob "${RAILS[0]}" stall_rdma 1
	cat "/sys/class/infiniband/$device/ports/1/state" &
	reader=$!
	wait_until 5 grep -q port_stall "/proc/$reader/stack"
	kill -KILL $reader
	sleep 0.2
	matches "the killed reader" "$(<"/proc/$reader/stat")" '\) D '
}

case_peermem_kinds() {
	local row
	for row in "stub:Invalid argument" "unresolved:Unknown symbol" "clash:Invalid argument" \
		"foreign:Exec format error" "missing:not found"; do
		power_on rails=1 modules=rdma "peermem=${row%:*}"
		run 1 modprobe nvidia_peermem
		matches "modprobe's complaint" "$(<"$OUT.err")" "${row#*:}"
	done
	power_on rails=1 modules=rdma
	run 0 modprobe nvidia_peermem
	expect_loaded nvidia_peermem
	file_is /sys/kernel/mm/memory_peers/nv_mem/version 550.54.15
}

case_services() {
	start_systemd
	run 0 busctl call org.freedesktop.systemd1 /org/freedesktop/systemd1 \
		org.freedesktop.systemd1.Manager StartUnit ss reboot.target replace
	expect_reboot_requests 1
	start_daemon slurmd
	same "the count of slurmd" "$(count_processes slurmd)" 1
}

case_stored_link_type() {
	local n modes=("" never forget power-cycle)
	power_on rails=4 link=infiniband
	for n in 0 1 2 3; do
		mstconfig_mode "${modes[n]}" "${RAILS[n]}"
		run 0 mstconfig -d "${RAILS[n]}" -y set LINK_TYPE_P1=2
	done
	matches "the last answer" "$(<"$OUT")" 'Please power cycle'
	run 0 mstconfig -d "${RAILS[0]}" -e query LINK_TYPE_P1
	matches "the row" "$(<"$OUT")" '\* {8}LINK_TYPE_P1 {24}IB\(1\) {11}IB\(1\) {11}ETH\(2\)'
	run 3 mstconfig -d "${RAILS[0]}" -e query LINK_TYPE_P2
	echo kept >/var/lib/railhead/note
	reboot_into stored_link_type_after_reboot
}

stored_link_type_after_reboot() {
	power_on rails=4 link=infiniband
	same "the rails with a netdev" "${!NETDEVS[*]}" 0
	expect_stored_link_type infiniband "${RAILS[1]}" "${RAILS[2]}"
	expect_stored_link_type ethernet "${RAILS[0]}" "${RAILS[3]}"
	expect_firmware_writes "${RAILS[@]}"
	file_is /var/lib/railhead/note kept
}
