# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# The fixups that a policy has to ask for: mtu, arp and acs.

case_mtu() {
	power_on rails=2 mtu=1500 frontend
	policy 'rails = { mtu = 9000; };'
	rh 1 apply
	expect 'failures | subjects == $rails and all(.check == "port.mtu")'
	expect_no_writes

	policy 'rails = { mtu = 9000; }; fix = [ "mtu" ];'
	rh 0 apply
	expect 'changes("mtu") | subjects == $rails and all(.from == "1500" and .to == "9000")'
	file_is "/sys/class/net/${NETDEVS[1]}/mtu" 9000
	expect_registers "${RAILS[1]}" mtu=9022
	file_is "/sys/class/net/$(netdev_of "$FRONTEND")/mtu" 1500
	matches ibv_devinfo "$(ibv_devinfo -d "$(rdma_of "${RAILS[1]}")")" 'active_mtu:\s+4096'
	rh 0 revert
	file_is "/sys/class/net/${NETDEVS[1]}/mtu" 1500
	rh 0 history
	expect '[.events[] | select(.subjects == $rails) | .kind] == ["apply", "revert"]' \
		'any(.events[]; .text == "mtu of 2 devices, from 1500 to 9000: applied.")'
	rh 0 evidence "${NETDEVS[1]}"
	expect '.devices[0].facts | .mac == "'"$(<"/sys/class/net/${NETDEVS[1]}/address")"'" and .guid'
}

case_mtu_refused_by_one_card() {
	power_on rails=2 mtu=1500
	policy 'rails = { mtu = 9000; }; fix = [ "mtu" ];'
	knob "${RAILS[0]}" refuse PMTU.write
	rh 1 apply
	expect 'results("failed") | subjects == [$rails[0]]'
	file_is "/sys/class/net/${NETDEVS[1]}/mtu" 9000
}

case_arp() {
	local netdev before conf=/proc/sys/net/ipv4/conf
	power_on rails=2 one_subnet frontend
	echo 1 >$conf/all/rp_filter
	before=$(settings)
	policy
	rh 1 apply --wait 60
	((SECONDS < 50)) || fail "apply waited for a sysctl to change by itself"
	expect '.changes == []' 'failures | map([.check, .subject]) == [["roce.route", $rails[1]]]' \
		'troubles - failures | each(.check == "roce.arp")'

	policy 'fix = [ "arp" ];'
	rh 0 apply
	expect 'troubles == []'
	for netdev in "${NETDEVS[@]}"; do
		file_is "$conf/$netdev/arp_ignore" 1
		file_is "$conf/$netdev/arp_announce" 2
		file_is "$conf/$netdev/rp_filter" 2
	done
	file_is $conf/all/rp_filter 1
	file_is "$conf/$(netdev_of "$FRONTEND")/arp_ignore" 0
	rh 0 revert
	expect_settings "$before"
}

case_arp_is_not_needed_on_separate_subnets() {
	power_on rails=2
	policy 'fix = [ "arp" ];'
	rh 0 apply
	expect '.changes == []' 'troubles == []'
}

expect_acs() { # BRIDGE redirects|direct
	local control found=direct
	control=$(setpci -s "$1" ECAP_ACS+6.w)
	((!(0x$control & 0x2c))) || found=redirects
	same "ACS of $1 ($control)" $found "$2"
}

case_acs() {
	power_on rails=2 iommu=identity
	turn_on_acs
	policy
	rh 1 apply
	expect '.changes == []' \
		'failures | each(.check == "pcie.acs" and says("disable_acs_redir"))'

	policy 'fix = [ "acs" ];'
	rh 0 apply
	expect 'changes("acs") | each(.result == "applied")'
	expect_acs "${NIC_PORTS[1]}" direct
	expect_acs 0000:22:00.0 direct
	expect_acs 0000:20:01.0 redirects # above the switch, and so not on the path
	rh 0 revert
	same ACS "$(setpci -s "${NIC_PORTS[1]}" ECAP_ACS+6.w)" 001d
}

expect_acs_refusal() { # CAUSE
	local filter="changes(\"acs\") | at(\"${NIC_PORTS[0]}\") |
		each(.result == \"refused\" and says(\"$1\"))"
	turn_on_acs
	policy 'fix = [ "acs" ];'
	rh 0 plan
	expect "$filter"
	rh 1 apply
	expect "$filter"
	expect_acs "${NIC_PORTS[0]}" redirects
}

case_acs_stays_under_a_translating_iommu() {
	power_on rails=1 iommu=DMA-FQ
	expect_acs_refusal IOMMU
}

case_acs_stays_with_ats() {
	power_on rails=1
	fault "${RAILS[0]}" ECAP_ATS+6.w=8000
	expect_acs_refusal ATS
}

case_acs_stays_above_a_device_of_a_guest() {
	power_on rails=1
	modprobe vfio-pci
	echo "${RAILS[0]}" >/sys/bus/pci/drivers/mlx5_core/unbind
	echo vfio-pci >"/sys/bus/pci/devices/${RAILS[0]}/driver_override"
	echo "${RAILS[0]}" >/sys/bus/pci/drivers_probe
	expect_acs_refusal vfio
}
