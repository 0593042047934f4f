// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/findings/optics.h"

#include <math.h>

#include "policy/findings/check.h"

#define UNITS_PER_MILLIWATT 10000.0
#define DARK 10 /* -30 dBm */

/* A lane that is in use has light. The others of a split or twin-port module may have none. */
static bool lane_is_lit(int32_t power)
{
	return power > DARK;
}

double power_in_dbm(int32_t power)
{
	return 10 * log10(MAX(power, 1) / UNITS_PER_MILLIWATT);
}

/* A module that sets no limits leaves them zero. */
static bool has_limits(const struct number_list *limits)
{
	return limits->count == MODULE_LIMITS &&
	       limits->value[HIGH_WARNING] > limits->value[LOW_WARNING];
}

/* Names the worst lane past one limit, and returns whether there is any. */
static bool find_lanes(const struct number_list *powers, const struct number_list *limits,
		       enum module_limit limit, const char *verb, struct module_fault *fault)
{
	/* Turns "above" into "below". */
	int sign = limit == LOW_WARNING ? 1 : -1;
	int32_t alarm = limits->value[limit == LOW_WARNING ? LOW_ALARM : HIGH_ALARM];
	const int32_t *worst = NULL;
	int count = 0;

	for_each_entry(power, powers->value, powers->count) {
		if (!has_limits(limits) || !lane_is_lit(*power) ||
		    sign * *power >= sign * limits->value[limit])
			continue;
		count++;
		if (!worst || sign * *power < sign * *worst)
			worst = power;
	}
	if (!worst)
		return false;
	fault->is_alarm |= alarm && sign * *worst < sign * alarm;
	str_join(&fault->found, ", and ", "%s %.1f dBm on lane %d", verb, power_in_dbm(*worst),
		 (int)(worst - powers->value) + 1);
	if (count > 1)
		str_join(&fault->found, " ", "(the worst of %d lanes)", count);
	str_join(&fault->wanted, ", and ", "%s %.1f dBm", sign > 0 ? "at least" : "at most",
		 power_in_dbm(limits->value[limit]));
	return true;
}

static void find_heat(const struct nic *nic, struct module_fault *fault)
{
	int64_t heat = nic->module_temperature.value, limit = nic->module_heat_warning.value;

	if (limit <= 0 || heat <= limit)
		return;
	fault->hot = true;
	fault->is_alarm |= nic->module_heat_alarm.value > 0 && heat > nic->module_heat_alarm.value;
	str_join(&fault->found, ", and ", "runs at %.1f C", (double)heat / 1000);
	str_join(&fault->wanted, ", and ", "at most %.1f C", (double)limit / 1000);
}

struct module_fault module_find_fault(const struct nic *nic)
{
	const struct number_list *rx = &nic->module_rx_power, *tx = &nic->module_tx_power;
	struct module_fault fault = { 0 };

	fault.dim_rx = find_lanes(rx, &nic->module_rx_limits, LOW_WARNING, "receives", &fault);
	fault.bright_rx = find_lanes(rx, &nic->module_rx_limits, HIGH_WARNING, "receives", &fault);
	fault.bad_tx = find_lanes(tx, &nic->module_tx_limits, LOW_WARNING, "sends", &fault);
	fault.bad_tx |= find_lanes(tx, &nic->module_tx_limits, HIGH_WARNING, "sends", &fault);
	find_heat(nic, &fault);
	return fault;
}

struct str module_name(const struct nic *nic)
{
	struct str name = str_format("%s", nic->module_vendor.value);

	if (known(nic->module_part))
		str_join(&name, " ", "%s", nic->module_part.value);
	if (known(nic->module_serial))
		str_join(&name, ", ", "serial %s", nic->module_serial.value);
	return name.s[0] ? name : str_format("unnamed");
}

void advise_on_module(struct finding *finding, const struct module_fault *fault)
{
	if (fault->hot)
		advise(finding, "Check the fans and the airflow past this slot. If the other "
				"modules are cooler, replace this one.");
	if (fault->bad_tx)
		advise(finding, "Its laser is failing, so replace the module.");
	if (fault->dim_rx)
		advise(finding, "Clean and reseat the fibre at both ends. If it stays dim, replace "
				"the fibre, and then the module at the switch.");
	if (fault->bright_rx)
		advise(finding, "Check that the module at the switch is of the same kind.");
}

void advise_on_cable(struct finding *finding, const struct nic *nic)
{
	struct module_fault fault = module_find_fault(nic);

	if (!fault.found.s[0]) {
		advise(finding, "Clean and reseat the cable at both ends, then replace it.");
		return;
	}
	advise(finding, "Its module (%s) %s, which is past its own limits.", module_name(nic).s,
	       fault.found.s);
	advise_on_module(finding, &fault);
}
