# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What the machine holds, as the kernel and other people's tools tell it. None of it asks railhead.

# Now and then dcb 6.1 takes one request's acknowledgement for the next one's answer, and fails.
dcb() {
	command dcb "$@" || command dcb "$@" || command dcb "$@"
}

rdma_of() { # ADDRESS
	local paths=(/sys/bus/pci/devices/"$1"/infiniband/*)
	((${#paths[@]} == 1)) || fail "$1 has ${#paths[@]} RDMA devices"
	echo "${paths[0]##*/}"
}

netdev_of() { # ADDRESS
	local paths=(/sys/bus/pci/devices/"$1"/net/*)
	((${#paths[@]} == 1)) || fail "$1 has ${#paths[@]} netdevs"
	echo "${paths[0]##*/}"
}

has_carrier() { # NETDEV
	local carrier
	read -r carrier <"/sys/class/net/$1/carrier"
	((carrier))
}

has_no_carrier() { # NETDEV...
	local netdev
	for netdev; do ! has_carrier "$netdev" || return 1; done
}

# DCBX mode, PFC, ETS and the DSCP map of a netdev.
dcb_state() {
	dcb dcbx show dev "$1"
	dcb pfc show dev "$1" prio-pfc delay
	dcb ets show dev "$1" prio-tc tc-tsa tc-bw
	dcb -N app show dev "$1"
}

expect_pfc() { # NETDEV PRIORITY...
	local priority wanted=prio-pfc
	for priority in {0..7}; do
		if [[ " ${*:2} " == *" $priority "* ]]; then
			wanted+=" $priority:on"
		else
			wanted+=" $priority:off"
		fi
	done
	matches "PFC of $1" "$(dcb pfc show dev "$1" prio-pfc)" "^$wanted"
}

# What `roce = { };` asks of the port, by the driver's word and by the firmware's.
expect_default_qos() { # RAIL_NUMBER...
	local n dscp state line map=''
	for dscp in {0..63}; do map+=" $dscp:$((dscp >> 3))"; done
	for n; do
		state=$(dcb_state "${NETDEVS[n]}")
		for line in '^host' "dscp-prio$map" \
			'prio-pfc 0:off 1:off 2:off 3:on 4:off 5:off 6:off 7:off' \
			'prio-tc 0:0 1:0 2:0 3:3 4:0 5:0 6:6 7:0' \
			'tc-tsa 0:ets [^ ]+ [^ ]+ 3:ets [^ ]+ [^ ]+ 6:strict' \
			'tc-bw 0:50 [^ ]+ [^ ]+ 3:50 '; do
			matches "DCB of ${NETDEVS[n]}" "$state" "$line"
		done
		expect_registers "${RAILS[n]}" "${DEFAULT_QOS[@]}"
	done
}

expect_cnp() { # ADDRESS DSCP PRIORITY
	expect_registers "$1" "cnp_dscp=$2" "cnp_priority=$3" cnp_priority_mode=0
}

rdma_cm_tos() { # RDMA_DEVICE
	local dir=/sys/kernel/config/rdma_cm/$1 tos
	busybox mkdir -p "$dir"
	read -r tos <"$dir/ports/1/default_roce_tos"
	busybox rmdir "$dir"
	echo "$tos"
}

# Everything that a QoS fixup can set, to compare before and after.
settings() {
	local n file value
	for n in "${!NETDEVS[@]}"; do
		dcb_state "${NETDEVS[n]}"
		restorable_registers "${RAILS[n]}"
		echo "rdma_cm $(rdma_cm_tos "$(rdma_of "${RAILS[n]}")")"
		for file in /sys/bus/pci/devices/"${RAILS[n]}"/infiniband/*/tc/1/traffic_clas[s] \
			/sys/class/net/"${NETDEVS[n]}"/mtu \
			/proc/sys/net/ipv4/conf/{all,"${NETDEVS[n]}"}/{arp_*,rp_filter}; do
			read -r value <"$file" || true
			echo "$file $value"
		done
	done
	[[ ! -s /etc/nccl.conf ]] || echo "$(</etc/nccl.conf)"
}

expect_settings() { # AN_EARLIER_OUTPUT_OF_settings
	local now
	now=$(settings)
	[[ $now == "$1" ]] || fail "the settings differ:"$'\n'"$(diff <(echo "$1") <(echo "$now"))"
}

expect_loaded() { # MODULE...
	local module
	for module; do file_is "/sys/module/$module/initstate" live; done
}

expect_not_loaded() { # MODULE...
	local module
	for module; do [[ ! -d /sys/module/$module ]] || fail "$module is loaded"; done
}

# How many processes of this name the case has, zombies apart.
count_processes() { # NAME
	local pid name count=0
	for pid in $(<"/sys/fs/cgroup/${CASE_DIR##*/}/cgroup.procs"); do
		read -r name 2>/dev/null <"/proc/$pid/comm" || continue
		[[ $name != "$1"* ]] || count=$((count + 1))
	done
	echo $count
}

is_stopped() { # PID
	[[ $(<"/proc/$1/stat") == *") T "* ]]
}
