# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034
# The machine: its PCI tree, drivers and addresses. docs/lab.md lists the options.

readonly BUS=/sys/module/lab_firmware/parameters

# power_on fills these, by rail. With `dual`, the second ports follow the first ones.
RAILS=() GPUS=() NETDEVS=() NIC_PORTS=()

readonly FRONTEND=0000:91:00.0
readonly NVSWITCH=0000:a1:00.0
readonly SPARE=0000:15:00.0

declare -A NODE

add_function() {
	echo "$*" >$BUS/add
}

# Rail N: a root port on bus (N+1)0, a switch, the GPU on bus (N+1)3, and the NIC in slot 31+N.
add_rail() {
	local b=$(($1 + 1))
	add_function "${b}0:01.0" 8086:352a root "${b}1" "${b}5" 0
	add_function "${b}1:00.0" 1000:c030 up "${b}2" "${b}5" 0
	add_function "${b}2:00.0" 1000:c030 down "${b}3" "${b}3" $((21 + $1))
	add_function "${b}2:01.0" 1000:c030 down "${b}4" "${b}4" $((31 + $1))
	add_function "${b}3:00.0" 10de:2330 end 0302 "GPU$1" none
	GPUS[$1]=0000:${b}3:00.0
	NIC_PORTS[$1]=0000:${b}2:01.0
	RAILS[$1]=0000:${b}4:00.0
	[[ ! ${NODE[dual]} ]] || RAILS[$1 + NODE[rails]]=0000:${b}4:00.1
}

add_extras() {
	if [[ ${NODE[spare]} ]]; then
		add_function 12:02.0 1000:c030 down 15 15 41
		add_port $SPARE "${NODE[model]}" "${NODE[link]}"
	fi
	if [[ ${NODE[frontend]} ]]; then
		add_function 90:01.0 8086:352a root 91 91 42
		add_port $FRONTEND 101d ethernet
		add_port ${FRONTEND%0}1 101d ethernet
	fi
	if [[ ${NODE[nvswitch]} ]]; then
		# Only some functions of the real chip carry the marker.
		add_function a0:01.0 8086:352a root a1 a1 0
		add_port $NVSWITCH 1021 infiniband
		add_port ${NVSWITCH%0}1 1021 infiniband MLX:MN=MLNX:SMDL=SW_MNG
	fi
}

unload() {
	local module loaded=()
	for module; do
		[[ ! -d /sys/module/$module ]] || loaded+=("$module")
	done
	((${#loaded[@]} == 0)) || rmmod "${loaded[@]}"
}

# Picks the module tree with this kind of nvidia_peermem.
install_drivers() { # KIND NAMING
	busybox ln -sfn "/lab/rig/modules/$1-$2/lib/modules" /usr/lib/modules
	[[ $2 == debian ]] || return 0
	# shellcheck disable=SC2016
	printf '%s $CMDLINE_OPTS\n' >/etc/modprobe.d/nvidia.conf \
		'install nvidia modprobe -i nvidia-current' \
		'install nvidia-peermem modprobe nvidia ; modprobe -i nvidia-current-peermem'
}

load_modules() {
	local module wanted=()
	case ${NODE[modules]} in
	all) wanted=(ib_uverbs ib_umad rdma_ucm mlx5_ib nvidia_peermem) ;;
	rdma) wanted=(ib_uverbs ib_umad rdma_ucm mlx5_ib) ;;
	soft) wanted=(ib_uverbs ib_umad rdma_ucm crc32_generic rdma_rxe nvidia_peermem) ;;
	none) unload rdma_rxe mlx5_ib rdma_ucm ib_umad ib_uverbs rdma_cm ;;
	*) fail "power_on: modules=${NODE[modules]}" ;;
	esac
	[[ ${wanted[*]} == *mlx5_ib* ]] || unload mlx5_ib
	[[ ${wanted[*]} == *nvidia_peermem* ]] || unload nvidia_peermem ib_peer_mem
	[[ ! ${NODE[ofed]} ]] || wanted+=(ofed_files)
	for module in "${wanted[@]}"; do
		[[ -d /sys/module/$module ]] || modprobe "$module"
	done
}

# Each rail gets a subnet of its own, or with `one_subnet` a shared one.
bring_up_netdevs() {
	local n path address commands=
	for n in "${!RAILS[@]}"; do
		for path in /sys/bus/pci/devices/"${RAILS[n]}"/net/*; do
			NETDEVS[n]=${path##*/}
			address=198.18.$n.1
			[[ ! ${NODE[one_subnet]} ]] || address=198.18.0.$((n + 1))
			commands+="link set ${NETDEVS[n]} mtu ${NODE[mtu]} up"$'\n'
			commands+="address replace $address/24 dev ${NETDEVS[n]}"$'\n'
		done
	done
	[[ ! $commands ]] || ip -batch - <<<"$commands"
	for n in "${!NETDEVS[@]}"; do wait_until 10 has_carrier "${NETDEVS[n]}"; done
}

# The netdev is a new one afterwards, and gets its address again.
reload_driver() { # ADDRESS
	note "reload_driver $1"
	devlink dev reload "pci/$1"
	bring_up_netdevs
}

power_on() { # [OPTION[=VALUE]]...
	local option n address
	NODE=([rails]=8 [link]=ethernet [model]=1021 [mtu]=9000 [modules]=all [peermem]=good
		[naming]=debian [iommu]=none [knobs]='' [ofed]='' [open]='' [dual]='' [spare]=''
		[frontend]='' [nvswitch]='' [one_subnet]='' [diskless]='' [socket_direct]='')
	for option; do
		[[ -v NODE[${option%%=*}] ]] || fail "power_on: no option $option"
		[[ $option == *=* ]] || option+="=1"
		NODE[${option%%=*}]=${option#*=}
	done
	note "power_on $*"

	store_flash
	echo 0 >$BUS/power
	unload bonding ofed_files
	# A VRF, whose module cannot be unloaded.
	[[ ! -e /sys/class/net/rail1 ]] || ip link delete rail1
	for option in /proc/sys/net/ipv4/conf/{all,default}/{arp_ignore,arp_announce,rp_filter}; do
		echo 0 >"$option"
	done
	install_drivers "${NODE[peermem]}" "${NODE[naming]}"
	load_modules
	echo "${NODE[open]:-0}" >/sys/module/nvidia/parameters/open
	echo "${NODE[iommu]}" >$BUS/iommu

	RAILS=() GPUS=() NETDEVS=() NIC_PORTS=()
	for ((n = 0; n < NODE[rails]; n++)); do add_rail $n; done
	for address in "${RAILS[@]}"; do add_port "$address" "${NODE[model]}" "${NODE[link]}"; done
	add_extras
	echo 1 >$BUS/power
	bring_up_netdevs
	forget_writes
	for address in "${PORTS[@]}"; do echo 0 >"$CARDS/$address/link_down_events"; done

	[[ ! ${NODE[nvswitch]} ]] || start_daemon nv-fabricmanager
	[[ ! ${NODE[diskless]} ]] || busybox mount -t tmpfs tmpfs /var/lib/railhead
}

# Adds the GPU count when the node is smaller than the baseboard that an H100 implies.
policy() { # LINE...
	local text
	printf -v text '%s\n' "$@"
	((NODE[rails] == 8)) || text+="gpus = { count = ${NODE[rails]}; };"$'\n'
	printf '%s' "$text" >/etc/railhead/policy.conf
	note "policy: $*"
}

# Writes registers that are read-only on hardware.
fault() { # ADDRESS REGISTER=VALUE...
	note "fault $*"
	echo 1 >$BUS/unlock
	setpci -s "$@"
	echo 0 >$BUS/unlock
}

unplug() { # ADDRESS
	note "unplug $1"
	echo 1 >"/sys/bus/pci/devices/$1/remove"
}

# As the kernel does at boot when there is an IOMMU.
turn_on_acs() {
	local port words=()
	for port in "${NIC_PORTS[@]}"; do
		words+=(-s "${port:0:6}0:01.0" ECAP_ACS+6.w=001d) # the root port
		words+=(-s "${port:0:7}:" ECAP_ACS+6.w=001d)      # the switch's downstream ports
	done
	setpci "${words[@]}"
}

# Lasts until the guest reboots, and keeps unsigned modules out.
lock_down() {
	echo integrity >/sys/kernel/security/lockdown
}

# Priority 3 gets buffer 1. With global pause on, the driver would want every buffer lossless.
set_buffers_by_hand() { # RAIL_NUMBER BYTES_OF_BUFFER_0 BYTES_OF_BUFFER_1
	ethtool -A "${NETDEVS[$1]}" rx off tx off || true
	dcb buffer set dev "${NETDEVS[$1]}" buffer-size "0:$2" "1:$3"
	dcb buffer set dev "${NETDEVS[$1]}" prio-buffer all:0 3:1
	expect_registers "${RAILS[$1]}" buffers=host lossless=0,0,0,0,0,0,0,0
}

# dcb 6.1 hands the kernel bytes a second where it expects kbit/s, so 8 Mbit/s become 1 Gb/s.
limit_rate() { # RAIL_NUMBER TRAFFIC_CLASS GIGABITS
	dcb maxrate set dev "${NETDEVS[$1]}" tc-maxrate "$2:$((8 * $3))Mbit"
}

# As the GPU driver would, from inside the kernel.
log_xid() { # GPU_ADDRESS TEXT [COUNT]
	note "log_xid $*"
	echo "${3:-1}" >/sys/module/nvidia/parameters/repeat
	echo "NVRM: Xid (PCI:${1%.0}): $2" >/sys/module/nvidia/parameters/log
}
