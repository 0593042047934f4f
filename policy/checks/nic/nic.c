// SPDX-License-Identifier: GPL-2.0-or-later
/* A rail's card: its driver, its firmware's version and its model. */
#include "policy/checks/nic/custody.h"
#include "probes/base/version.h"
#include "probes/facts/makers.h"
#include "probes/facts/models.h"

/* Only mlx5_ib's state is read; of the others, any card's RDMA device tells. */
static bool may_lack_module(const struct judge *judge, const char *module)
{
	if (text_equal(module, "mlx5_ib"))
		return false;
	for_each_nic(port, judge->layout)
		if (known(port->function->nic.rdma) &&
		    text_equal(nic_drivers_of(port->function).rdma ?: "", module))
			return false;
	return true;
}

static void advise_on_rdma_driver(const struct judge *judge, const char *module,
				  struct finding *finding)
{
	if (module && text_equal(module, "mlx5_ib") && is_false(judge->node->modules.mlx5_ib))
		advise(finding, "The module mlx5_ib is not loaded; `railhead apply` loads it.");
	else if (module && may_lack_module(judge, module))
		advise(finding,
		       "Run `modprobe %s`, and name it in /etc/modules-load.d; if it is not "
		       "installed, the card's maker has it. If it is loaded already, RDMA is off "
		       "in the card's firmware, or the kernel log says why it refused the card.",
		       module);
	else
		advise(finding,
		       "Check that the RDMA driver%s%s is loaded, and look for a firmware crash in "
		       "the kernel log; then power-cycle the node.",
		       module ? " " : "", module ?: "");
}

static bool its_like_is_driven(const struct layout *layout, const struct function *function)
{
	for_each_nic(port, layout)
		if (port->function->vendor.value == function->vendor.value &&
		    port->function->device.value == function->device.value &&
		    port_is_judged(port) && known(port->function->nic.rdma))
			return true;
	return false;
}

static void note_undriven(struct judge *judge, const struct function *function)
{
	struct nic_drivers drivers = nic_drivers_of(function);
	struct finding *finding;

	if (absent(function->driver)) {
		finding = note(judge, STATUS_FAIL, function, "has no driver bound");
		contrast(finding, str_format("no driver"),
			 str_format("%s", drivers.pci ?: "a driver"));
		if (drivers.pci)
			advise(finding, "Its driver is %s.", drivers.pci);
		advise(finding, "If the driver is loaded, its probe failed: the kernel log says "
				"why. Power-cycle the node if the firmware is stuck.");
	} else if (function_is_passed_through(function)) {
		finding = note(judge, STATUS_FAIL, function,
			       "is bound to %s, so this host has no RDMA device on it",
			       function->driver.value);
		contrast(finding, str_format("%s", function->driver.value),
			 str_format("%s", drivers.pci ?: "its own driver"));
		advise(finding,
		       "Bind it to its own driver. If a virtual machine owns it, give it the role "
		       "\"unused\", and set `rails.count` to the number of rails that are left.");
	} else {
		finding = note(judge, STATUS_FAIL, function, "has no RDMA device");
		contrast(finding, str_format("no RDMA device"), str_format("an RDMA device"));
		advise_on_rdma_driver(judge, drivers.rdma, finding);
	}
	/* A module that is missing from the image would cost every card its device. */
	if (!function_is_passed_through(function) && its_like_is_driven(judge->layout, function))
		finding->is_local = finding->is_hardware = true;
}

/* The failed function of its card that may have held the one RDMA device of a bond or of planes. */
static const struct function *failed_owner(const struct layout *layout,
					   const struct function *function)
{
	const struct function *first = card_of(layout->node, function);
	const struct fabric_port *port = layout_port(layout, first);

	if (first == function || !known(function->nic.netdev) || !port || !port_is_judged(port) ||
	    port_is_driven(layout, port))
		return NULL;
	return !known(first->nic.netdev) || is_true(first->nic.rdma_elsewhere) ? first : NULL;
}

static bool owner_may_be_unidentified(const struct layout *layout, const struct function *function)
{
	return layout->node->host.unidentified.value && known(function->nic.netdev) &&
	       address_function(function->address) > 0 &&
	       !layout_port(layout, node_find(layout->node, address_card(function->address)));
}

static void judge_undriven(struct judge *judge, const struct function *function)
{
	const struct function *owner = failed_owner(judge->layout, function);

	if (owner)
		note_skip(judge, WHY_TOLD_ELSEWHERE, function,
			  "has no RDMA device while %s has none", address_text(owner->address).s);
	else if (owner_may_be_unidentified(judge->layout, function))
		note_unidentified(judge, "a port has no RDMA device of its own, and ");
	else
		note_undriven(judge, function);
}

static void judge_nic_driver(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;

	note_lost_read(judge, STATUS_UNKNOWN, function);
	if (note_if_dead(judge, function) || note_custody(judge, port))
		return;
	if (!port_is_driven(judge->layout, port))
		judge_undriven(judge, function);
	else if (known(function->nic.rdma))
		note(judge, STATUS_PASS, function, "has its RDMA device");
	else if (!note_if_unread(judge, function, function->driver.is, "its driver"))
		note(judge, STATUS_PASS, function, "is bound to %s", function->driver.value);
}

const struct check check_nic_driver = {
	.id = CHECK_nic_driver,
	.judge_port = judge_nic_driver,
	.scope = SCOPE_JUDGED,
	.can_fail = true,
	.follows_apply = true,
	.settles = true,
	.step = IN_STEP(STEP_PORTS),
	.stops_traffic = true,
	.finds = "Fails if a rail has fallen off the PCIe bus, has no driver or has no RDMA "
		 "device. Also fails if its RDMA device was left behind in another network "
		 "namespace, without its interface. A rail that a pod is using is skipped.",
	.reads = "The card's PCI config space, and its `driver` link and `infiniband` folder in "
		 "sysfs.",
	.matters = "Tools that start from the list of RDMA devices never notice a card "
		   "whose driver failed.",
	.mend = "Run `railhead apply`, which loads mlx5_ib. For another maker's card, load the "
		"module that the finding names. If the driver refused the card or its firmware "
		"crashed, read the kernel log and power-cycle the node.",
};

/* The version that most rails of this board type run; the newer on a tie. */
static const char *usual_firmware(const struct layout *layout, const struct function *function)
{
	const char *best = function->nic.firmware.value;
	size_t best_share = 0;

	for_each_rail(rail, layout) {
		const struct nic *nic = &rail->function->nic;
		size_t share = 0;

		if (!known(nic->firmware) ||
		    (best_share && text_equal(nic->firmware.value, best)) ||
		    !text_equal(nic->board.value, function->nic.board.value) ||
		    rail->function->device.value != function->device.value)
			continue;
		for_each_rail(other, layout)
			share += text_equal(other->function->nic.board.value, nic->board.value) &&
				 text_equal(other->function->nic.firmware.value,
					    nic->firmware.value);
		if (share > best_share ||
		    (share == best_share && version_compare(nic->firmware.value, best) > 0)) {
			best = nic->firmware.value;
			best_share = share;
		}
	}
	return best;
}

static const char *firmware_tool_of(const struct function *function)
{
	return function->vendor.value == VENDOR_MELLANOX ? "mlxfwmanager or mstflint"
							 : "its maker's tool";
}

static void advise_on_odd_firmware(struct finding *finding, const struct function *function,
				   const char *usual, const char *least)
{
	const char *found = function->nic.firmware.value, *tool = firmware_tool_of(function);

	if (version_compare(found, usual) < 0)
		advise(finding, "Update it to %s with %s, then reboot.", usual, tool);
	else if (*least && version_compare(usual, least) < 0)
		advise(finding, "Leave it, and update the other rails to %s.", found);
	else
		advise(finding,
		       "It is newer than theirs: install %s on it, or update them to %s. Use %s, "
		       "then reboot.",
		       usual, found, tool);
}

static void judge_nic_firmware(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	const char *found = function->nic.firmware.value, *least = judge->policy->firmware;
	const char *usual = usual_firmware(judge->layout, function);
	struct finding *finding;

	if (judge->layout->guest) {
		note_skip(judge, WHY_NOT_APPLICABLE, function,
			  "is not judged: in a virtual machine, the host manages the firmware");
		return;
	}
	if (note_if_unread(judge, function, function->nic.firmware.is, "its firmware version"))
		return;
	if (*least && version_compare(found, least) < 0) {
		finding = note(judge, STATUS_FAIL, function,
			       "runs firmware %s, and the policy wants %s or later", found, least);
		contrast(finding, str_format("%s", found), str_format("%s", least));
		advise(finding, "Update it to %s or later with %s, then reboot.", least,
		       firmware_tool_of(function));
	} else if (unreadable(function->nic.board)) {
		note_if_unread(judge, function, function->nic.board.is, "its board type");
	} else if (!text_equal(found, usual)) {
		finding = note(judge, STATUS_WARN, function,
			       "runs firmware %s, and the other rails run %s", found, usual);
		contrast(finding, str_format("%s", found), str_format("%s", usual));
		advise_on_odd_firmware(finding, function, usual, least);
	} else {
		note(judge, STATUS_PASS, function, "runs firmware %s", found);
	}
}

const struct check check_nic_firmware = {
	.id = CHECK_nic_firmware,
	.judge_port = judge_nic_firmware,
	.scope = SCOPE_RAIL,
	.can_fail = true,
	.finds = "Fails if a rail's firmware is older than `rails.firmware`. Warns if rails with "
		 "the same type of card run different versions.",
	.reads = "`fw_ver` and `board_id` of the RDMA device.",
	.matters = "A replacement card comes with the factory's firmware, and may behave "
		   "differently from the other cards.",
	.mend = "Install one version on all rails with the maker's tool, such as mlxfwmanager or "
		"mstflint, then reboot.",
};

static void judge_nic_model(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	const struct model *model = model_of(function);
	struct finding *finding;

	if (!judge->policy->roce.present || judge->policy->roce.mode != ROCE_SPECTRUM_X ||
	    port->role != ROLE_RAIL)
		return;
	if (model_has(function, MODEL_SUPERNIC)) {
		note(judge, STATUS_PASS, function, "is a %s", function->model.value);
	} else if (is_true(function->vf) ||
		   (!model &&
		    (unseen(function->vendor) || function->vendor.value == VENDOR_MELLANOX))) {
		note_skip(judge, WHY_NOT_IN_SOURCE, function,
			  "is not judged: its ID does not tell its model");
	} else {
		finding = note(judge, STATUS_FAIL, function, "is a %s, which cannot run Spectrum-X",
			       model ? model->name : "NIC of another maker");
		contrast(finding, str_format("%s", model ? model->name : "other"),
			 str_format("BlueField-3, or ConnectX-8 or later"));
		advise(finding, "Fit SuperNICs, or set `roce.mode` to \"lossless\" or \"lossy\".");
	}
}

const struct check check_nic_model = {
	.id = CHECK_nic_model,
	.judge_port = judge_nic_model,
	.scope = SCOPE_JUDGED,
	.can_fail = true,
	.finds = "Fails if `roce.mode` is \"spectrum-x\" and a rail's card cannot run it. That "
		 "takes a BlueField-3, or a ConnectX-8 or later.",
	.reads = "The rail's PCI IDs.",
	.matters = "Spectrum-X sends the packets of one flow over many paths, and other cards "
		   "cannot put them back in order.",
	.mend = "Fit one of those cards, or choose another `roce.mode`.",
};
