# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# What apply sets reaches the wire: Soft-RoCE between two rails, captured by tcpdump.

# Both ends are on one host, so they are routed ahead of the local table, or lo would carry them.
join_rails() {
	local n ends=(198.18.0.1 198.18.0.2)
	echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
	echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore
	echo 2 >/proc/sys/net/ipv4/conf/all/arp_announce
	ip rule add pref 100 lookup local
	ip rule del pref 0
	modprobe -a crc32_generic rdma_rxe
	for n in 0 1; do
		knob "${RAILS[n]}" cable "$(<"/sys/class/net/${NETDEVS[1 - n]}/ifindex")"
		ip route add "${ends[1 - n]}" dev "${NETDEVS[n]}" src "${ends[n]}" table 1$n
		ip rule add pref 10 iif lo to "${ends[1 - n]}" lookup 1$n
		rdma link add rxe$n type rxe netdev "${NETDEVS[n]}"
	done
}

is_listening() {
	[[ $(rdma resource show cm_id) == *LISTEN* ]]
}

# Sets MARKS to the ToS values of the packets that carried the data.
transfer() {
	local capture server options=(-R -F -n 20 -s 4096)
	# Only full packets: connection management has a class of its own.
	tcpdump -Z root -nv -c 20 -s 96 -i "${NETDEVS[0]}" --immediate-mode \
		'udp port 4791 and greater 4096' >/tmp/packets 2>/tmp/tcpdump &
	capture=$!
	ib_write_bw -d rxe1 "${options[@]}" >/tmp/server &
	server=$!
	wait_until 30 grep -q listening /tmp/tcpdump
	wait_until 30 is_listening
	run 0 ib_write_bw -d rxe0 "${options[@]}" 198.18.0.2
	wait $server
	wait $capture
	MARKS=$(grep -o 'tos 0x[0-9a-f]*' /tmp/packets | sort -u)
}

case_soft_roce_carries_dscp_26() {
	power_on rails=2 roce=0 one_subnet
	join_rails
	transfer
	same "the marking before apply" "$MARKS" "tos 0x0"

	policy 'roce = { };'
	rh 0 apply
	expect '[.rails[] | [.nic, .rdma]] == [[$rails[0], "rxe0"], [$rails[1], "rxe1"]]'
	transfer
	same "the marking, DSCP 26 with ECT(0)," "$MARKS" "tos 0x6a"
}
