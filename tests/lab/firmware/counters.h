/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The port's counters. A line here makes a knob, and puts its value into the register PPCNT. */
#pragma once

/* clang-format off */
/* The knob, PPCNT's group, and the layout and field as mlx5_ifc.h names them. */
#define PORT_COUNTERS(COUNTER) \
	COUNTER(crc_errors, IEEE_802_3_COUNTERS, eth_802_3_cntrs_grp_data_layout, \
		a_frame_check_sequence_errors_low) \
	COUNTER(link_down_events, PHYSICAL_LAYER_COUNTERS, phys_layer_cntrs, link_down_events) \
	COUNTER(phy_symbol_errors, PHYSICAL_LAYER_STATISTICAL, phys_layer_statistical_cntrs, \
		phy_symbol_errors_low) \
	COUNTER(corrected_bits, PHYSICAL_LAYER_STATISTICAL, phys_layer_statistical_cntrs, \
		phy_corrected_bits_low) \
	COUNTER(symbol_error, INFINIBAND_PORT_COUNTERS, ib_port_cntrs_grp_data_layout, \
		symbol_error_counter) \
	COUNTER(link_downed, INFINIBAND_PORT_COUNTERS, ib_port_cntrs_grp_data_layout, \
		link_downed_counter)
/* clang-format on */
