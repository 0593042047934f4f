/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ages, in seconds, of readings that an earlier run made. Unseen for this run's own. */
#pragma once

/* clang-format off */
#define AGE_FACTS(X) \
	X(number, qos_age) \
	X(number, statistics_age) \
	X(number, neighbour_age) \
	X(number, module_age) \
	X(number, transport_age) \
	X(number, nvconfig_age)
/* clang-format on */
