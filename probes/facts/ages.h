/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ages, in seconds, of readings that an earlier run made. Unseen for this run's own. */
#pragma once

/* clang-format off */
#define AGE_FACTS(X) \
	X(number, qos_age, .runs_on = true) \
	X(number, statistics_age, .runs_on = true) \
	X(number, neighbour_age, .runs_on = true) \
	X(number, module_age, .runs_on = true) \
	X(number, transport_age, .runs_on = true) \
	X(number, nvconfig_age, .runs_on = true)
/* clang-format on */
