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

case_ethernet_card() {
	power_on rails=1
	local netdev=${NETDEVS[0]}
	matches ibv_devinfo "$(ibv_devinfo)" '28.39.1002.*PORT_ACTIVE.*active_mtu:\s+4096'
	matches ethtool "$(ethtool "$netdev")" 'Speed: 400000Mb/s.*Link detected: yes'
	knob "${RAILS[0]}" link_down_events 7
	knob "${RAILS[0]}" crc_errors 100000
	matches "the statistics" "$(ethtool -S "$netdev")" \
		'rx_crc_errors_phy: 100000.*link_down_events_phy: 7'
	matches devlink "$(devlink health)" 'reporter fw_fatal'
	lose_link "${RAILS[0]}"
	matches ethtool "$(ethtool "$netdev")" 'Link detected: no \(No cable\)'
}

case_dcb_reaches_the_registers() {
	power_on rails=1
	local netdev=${NETDEVS[0]} card=${RAILS[0]}
	expect_registers "$card" dcbx=firmware trust=pcp pause=1,1 lossless=1,1,1,1,1,1,1,1
	dcb dcbx set dev "$netdev" host ieee
	dcb pfc set dev "$netdev" prio-pfc 3:on
	dcb app add dev "$netdev" dscp-prio 0:4
	expect_registers "$card" dcbx=host pfc=08,08 pause=0,0 lossless=0,0,0,1,0,0,0,0 \
		trust=dscp "dscp_map=4${DEFAULT_MAP:1}"
	expect_link_losses "$card" 1

	forget_writes
	refuse_once "$card" PFCC.write
	# dcb 6.1 exits 0 on a refusal, and later versions do not.
	command dcb pfc set dev "$netdev" prio-pfc 4:on || true
	expect_pfc "$netdev" 3
	file_is "$CARDS/$card/writes" 1
	matches "the commands" "$(<"$CARDS/$card/commands")" '1 PFCC.write'
	dcb pfc set dev "$netdev" prio-pfc 4:on
	expect_pfc "$netdev" 3 4
}

case_a_misspelt_fault_is_refused() {
	power_on rails=1
	run 1 bash -c "echo PFC.write >$CARDS/${RAILS[0]}/refuse"
}

# The runner would fail this case for these lines, so they are taken out of the log.
case_an_unknown_command_is_logged() {
	power_on rails=1
	run '[1-9]' mstflint -d "${RAILS[0]}" query
	matches "the kernel log" "$(busybox dmesg -c)" 'lab_firmware: no model of'
}

case_ofed_files() {
	power_on rails=1 ofed
	local ecn=/sys/class/net/${NETDEVS[0]}/ecn class
	class=/sys/class/infiniband/$(rdma_of "${RAILS[0]}")/tc/1/traffic_class
	echo 112 >"$ecn/roce_np/cnp_dscp"
	echo 6 >"$ecn/roce_np/cnp_802p_prio"
	expect_cnp "${RAILS[0]}" 48 6
	file_is "/sys/kernel/debug/mlx5/${RAILS[0]}/cc_params/np_cnp_dscp" 48
	echo 1 >"$ecn/roce_rp/enable/3"
	file_is "$ecn/roce_rp/enable/3" 1
	file_is "$ecn/roce_np/enable/3" 0
	file_is "$class" ""
	echo 106 >"$class"
	file_is "$class" "Global tclass=106"
}

case_infiniband_card() {
	power_on rails=1 link=infiniband
	local port reader
	port=/sys/class/infiniband/$(rdma_of "${RAILS[0]}")/ports/1
	matches ibv_devinfo "$(ibv_devinfo)" 'PORT_ACTIVE.*link_layer:\s+InfiniBand'
	file_is "$port/rate" "400 Gb/sec (4X NDR)"
	matches sminfo "$(sminfo)" SMINFO_MASTER
	matches "the switch" "$(smpquery -D nodedesc 0,1)" lab-leaf
	knob "${RAILS[0]}" symbol_error 70000
	file_is "$port/counters/symbol_error" 65535
	start_job_on "${RAILS[0]}"
	matches "the queue pairs" "$(rdma resource show qp)" 'type RC'

	hang "${RAILS[0]}" PPCNT.read
	cat "$port/counters/symbol_error" &
	reader=$!
	wait_until 5 grep -q cmd_exec "/proc/$reader/stack"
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
	local address
	power_on rails=4 link=infiniband
	knob "${RAILS[1]}" ignore MNVDA.write
	knob "${RAILS[2]}" forgets 1
	knob "${RAILS[3]}" refuse MFRL.write
	for address in "${RAILS[@]}"; do run 0 mstconfig -d "$address" -y set LINK_TYPE_P1=2; done
	matches "the last answer" "$(<"$OUT")" 'Please power cycle'
	run 0 mstconfig -d "${RAILS[0]}" -e query LINK_TYPE_P1
	matches "the row" "$(<"$OUT")" '\* +LINK_TYPE_P1 +IB\(1\) +IB\(1\) +ETH\(2\)'
	run 3 mstconfig -d "${RAILS[0]}" -e query LINK_TYPE_P2
	echo kept >/var/lib/railhead/note
	reboot_into stored_link_type_after_reboot
}

stored_link_type_after_reboot() {
	power_on rails=4 link=infiniband
	same "the rails with a netdev" "${!NETDEVS[*]}" 0
	expect_stored_link_type infiniband "${RAILS[1]}" "${RAILS[2]}"
	expect_stored_link_type ethernet "${RAILS[0]}" "${RAILS[3]}"
	expect_firmware_writes "${RAILS[0]}" "${RAILS[2]}" "${RAILS[3]}"
	file_is /var/lib/railhead/note kept
}

set_and_query() { # MSTCONFIG
	"$1" -d "${RAILS[0]}" -y set LINK_TYPE_P1=2 | sed -n '/^Configurations/,$p'
	"$1" -d "${RAILS[0]}" -e query LINK_TYPE_P1 | sed -n '/^Configurations/,$p'
}

case_the_stand_in_prints_what_mstconfig_does() {
	power_on rails=1 link=infiniband
	use_mstconfig_of_version "$(mstconfig --version | grep -oE '4\.[0-9]+')" "${RAILS[0]}"
	same "the stand-in's output" "$(set_and_query /usr/local/bin/mstconfig)" \
		"$(set_and_query /usr/bin/mstconfig)"
}
