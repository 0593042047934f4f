/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What arrives damaged on an Ethernet port's cable, and the module at its end. */
#pragma once

enum module_kind {
	MODULE_COPPER,
	MODULE_OPTICAL
};

/* The order of a module's limits, in its memory and in the facts. */
enum module_limit {
	HIGH_ALARM,
	LOW_ALARM,
	HIGH_WARNING,
	LOW_WARNING,
	MODULE_LIMITS
};

extern const char *const module_kind_names[];

/* clang-format off */
/* From mlx5's statistics. */
#define WIRE_FACTS(X) \
	X(counter, link_losses, .keeps_a_day = true)	/* of its physical link */ \
	X(counter, wire_crc_errors, .keeps_a_day = true) \
	X(counter, wire_symbol_errors, .keeps_a_day = true) \
	X(counter, corrected_bits, .runs_on = true) /* by FEC; both only while it has a link */ \
	X(counter, uncorrected_bits, .keeps_a_day = true)

/* From sysfs, which every driver fills, though mlx5 does so late. */
#define CRC_FACTS(X) \
	X(counter, crc_errors, .keeps_a_day = true)

/* Heat is in thousandths of a degree Celsius, and light in tenths of a microwatt for each lane. */
#define CABLE_FACTS(X) \
	X(word, module_kind, .words = module_kind_names)	/* absent: the card sees none */ \
	X(text, module_vendor, .recorded = "cable's maker") \
	X(text, module_part, .recorded = "cable's part number") \
	X(text, module_serial, .is_label = true, .recorded = "cable's serial number") \
	X(signed, module_temperature, .runs_on = true) \
	X(signed, module_heat_warning) \
	X(signed, module_heat_alarm) \
	X(numbers, module_rx_power, .runs_on = true) \
	X(numbers, module_rx_limits) \
	X(numbers, module_tx_power, .runs_on = true) \
	X(numbers, module_tx_limits)
/* clang-format on */
