// SPDX-License-Identifier: GPL-2.0-or-later
/* pcie.tuning: rails whose PCIe settings differ, and GPUs with a small BAR1. */
#include "policy/findings/check.h"
#include "probes/facts/models.h"

#define SMALL_BAR_MIB 256

static struct number payload_of(const struct layout *layout, const struct fabric_port *port)
{
	return port->function->payload;
}

static struct number read_request_of(const struct layout *layout, const struct fabric_port *port)
{
	return port->function->read_request;
}

static struct number relaxed_ordering_of(const struct layout *layout,
					 const struct fabric_port *port)
{
	return port->function->relaxed_ordering;
}

static const struct {
	const char *name;
	port_reading *read;
	bool is_switch;
} knobs[] = {
	{ .name = "payload size", .read = payload_of },
	{ .name = "read request size", .read = read_request_of },
	{ .name = "relaxed ordering", .read = relaxed_ordering_of, .is_switch = true },
};

static struct str knob_text(bool is_switch, int64_t value)
{
	if (is_switch)
		return str_format("%s", value ? "on" : "off");
	return str_format("%d", (int)value);
}

static void judge_rail_tuning(struct judge *judge, const struct fabric_port *rail)
{
	struct str found = { "" }, usual = { "" };
	struct finding *finding;

	if (!known(rail->function->payload)) {
		note_skip(judge, WHY_NOT_IN_SOURCE, rail->function,
			  "is not judged: its PCIe settings are not visible");
		return;
	}
	for_each_row(knob, knobs) {
		struct number own = knob->read(judge->layout, rail),
			      most = usual_among_rails(judge->layout, SCOPE_DRIVEN, knob->read);

		if (!known(own) || own.value == most.value)
			continue;
		str_join(&found, ", ", "%s %s", knob->name,
			 knob_text(knob->is_switch, own.value).s);
		str_join(&usual, ", ", "%s %s", knob->name,
			 knob_text(knob->is_switch, most.value).s);
	}
	if (!found.s[0]) {
		note(judge, STATUS_PASS, rail->function, "is tuned like the other rails");
		return;
	}
	finding = note(judge, STATUS_WARN, rail->function, "has %s, and the other rails have %s",
		       found.s, usual.s);
	contrast(finding, found, usual);
	advise(finding, "Compare the slot's BIOS settings, the card's firmware settings and any "
			"tuning script with the other rails'.");
}

static void judge_pcie_tuning(struct judge *judge)
{
	const struct layout *layout = judge->layout;

	for_each_rail(rail, layout)
		if (port_is_within(layout, rail, SCOPE_RAIL))
			judge_rail_tuning(judge, rail);
	for_each_gpu(each, layout) {
		const struct function *gpu = each->function;
		struct finding *finding;

		/* On Grace, GPU memory is not reached through a BAR. */
		if (layout->grace || gpu->vendor.value != VENDOR_NVIDIA || !function_answers(gpu) ||
		    !known(gpu->largest_bar) || gpu->largest_bar.value > SMALL_BAR_MIB)
			continue;
		finding = note(
			judge, STATUS_WARN, gpu,
			"has a BAR1 of only %d MiB, which limits the memory that a NIC can map",
			(int)gpu->largest_bar.value);
		contrast(finding, str_format("%d MiB", (int)gpu->largest_bar.value),
			 str_format("over %d MiB", SMALL_BAR_MIB));
		advise(finding, "Turn on Above 4G Decoding and Resizable BAR in the BIOS.");
	}
}

const struct check check_pcie_tuning = {
	.id = CHECK_pcie_tuning,
	.judge_node = judge_pcie_tuning,
	.finds = "Warns if the rails differ in their PCIe payload size, read request size or "
		 "relaxed ordering. Also warns if a GPU's BAR1, the window through which a card "
		 "reaches its memory, is 256 MiB or less.",
	.reads = "The Device Control register in PCI config space, and the sizes of the BARs.",
	.matters = "One rail that is tuned differently can slow the whole job.",
	.mend = "Compare the BIOS settings, the firmware settings and any tuning scripts with "
		"those of the other rails. railhead does not write these registers.",
};
