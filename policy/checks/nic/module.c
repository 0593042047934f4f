// SPDX-License-Identifier: GPL-2.0-or-later
/* The light and the heat of a cable's module. */
#include "policy/findings/check.h"
#include "policy/findings/counters.h"
#include "policy/findings/optics.h"

static bool note_if_unmeasured(struct judge *judge, const struct function *function)
{
	const struct nic *nic = &function->nic;

	if (note_if_unread(judge, function, nic->module_kind.is, "its cable's module"))
		return true;
	if (absent(nic->module_kind))
		note_skip(judge, WHY_NOT_APPLICABLE, function,
			  "is not judged: the card shows no module");
	else if (!known(nic->module_temperature))
		note_skip(judge, WHY_NOT_APPLICABLE, function,
			  "is not judged: its %s (%s) measures neither light nor heat",
			  nic->module_kind.value == MODULE_COPPER ? "copper cable" : "module",
			  module_name(nic).s);
	return !known(nic->module_temperature);
}

static void judge_port_module(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	const struct nic *nic = &function->nic;
	struct module_fault fault = module_find_fault(nic);
	struct finding *finding;

	if (nic->link_type.value != LINK_ETHERNET || port_is_down(port) ||
	    note_if_unmeasured(judge, function))
		return;
	if (!fault.found.s[0]) {
		note(judge, STATUS_PASS, function, "has a module (%s) within its own limits%s",
		     module_name(nic).s, age_text(nic->module_age).s);
		return;
	}
	if (note_if_told(judge, CHECK_port_errors, function, STATUS_WARN) ||
	    note_if_told(judge, CHECK_port_ber, function, STATUS_WARN))
		return;
	finding = note(judge, STATUS_WARN, function,
		       "has a module (%s) past its own %s limit: it %s (wanted: %s)%s",
		       module_name(nic).s, fault.is_alarm ? "alarm" : "warning", fault.found.s,
		       fault.wanted.s, age_text(nic->module_age).s);
	contrast(finding, fault.found, fault.wanted);
	advise_on_module(finding, &fault);
}

const struct check check_port_module = {
	.id = CHECK_port_module,
	.judge_port = judge_port_module,
	.scope = SCOPE_TYPED,
	.is_local = true,
	.finds = "Warns if a cable's optical module is too hot, or if one of its lanes has too "
		 "much or too little light. The limits are those that the module itself states. "
		 "Lanes with no light at all and copper cables are skipped.",
	.reads = "Single fields of the module's memory, through ethtool. railhead never reads the "
		 "flags that a read would clear. Only Ethernet ports offer this. The Slurm prolog "
		 "uses the reading of the last check.",
	.matters = "A dirty fibre or a failing laser shows here before the link has errors.",
	.mend = "If a lane is dim, clean the fibre. If the module is hot, check the airflow. If "
		"that does not help, replace the part.",
};
