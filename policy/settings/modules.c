// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel modules that the rails need. */
#include "policy/settings/gpudirect.h"
#include "policy/settings/settings.h"
#include "probes/facts/models.h"

static struct str loaded_text(const struct value *value)
{
	return str_format("%s", value->number ? "loaded" : "not loaded");
}

static struct fact read_mlx5_ib(const struct node *node, const struct function *function,
				struct value *value)
{
	return value_from_fact(node->modules.mlx5_ib, value);
}

static bool want_mlx5_ib(const struct layout *layout, const struct function *function,
			 struct value *value)
{
	value->number = true;
	for_each_rail(rail, layout)
		if (text_equal(rail->function->driver.value, "mlx5_core") &&
		    !known(rail->function->nic.rdma))
			return true;
	return false;
}

const struct setting setting_mlx5_ib = {
	.name = "mlx5_ib",
	.title = "module",
	.subject = ON_NODE,
	.fixup = FIX_MODULES,
	.stage = STAGE_MODULES,
	.read = read_mlx5_ib,
	.want = want_mlx5_ib,
	.text = loaded_text,
	.reveals_more = true,
	.stays = true,
};

static struct fact read_ib_uverbs(const struct node *node, const struct function *function,
				  struct value *value)
{
	return value_from_fact(node->modules.ib_uverbs, value);
}

static bool want_ib_uverbs(const struct layout *layout, const struct function *function,
			   struct value *value)
{
	value->number = true;
	for_each_rail(rail, layout)
		if (!model_has(rail->function, MODEL_NO_VERBS))
			return true;
	return false;
}

const struct setting setting_ib_uverbs = {
	.name = "ib_uverbs",
	.title = "module",
	.subject = ON_NODE,
	.fixup = FIX_MODULES,
	.stage = STAGE_MODULES,
	.read = read_ib_uverbs,
	.want = want_ib_uverbs,
	.text = loaded_text,
	.stays = true,
};

static bool want_for_any_link(const struct layout *layout, const struct function *function,
			      struct value *value)
{
	value->number = true;
	for_each_rail(rail, layout)
		if (known(rail->function->nic.link_type))
			return true;
	return false;
}

static struct fact read_ib_umad(const struct node *node, const struct function *function,
				struct value *value)
{
	return value_from_fact(node->modules.ib_umad, value);
}

const struct setting setting_ib_umad = {
	.name = "ib_umad",
	.title = "module",
	.subject = ON_NODE,
	.fixup = FIX_MODULES,
	.stage = STAGE_MODULES,
	.read = read_ib_umad,
	.want = want_for_any_link,
	.text = loaded_text,
	.stays = true,
};

static struct fact read_rdma_ucm(const struct node *node, const struct function *function,
				 struct value *value)
{
	return value_from_fact(node->modules.rdma_ucm, value);
}

const struct setting setting_rdma_ucm = {
	.name = "rdma_ucm",
	.title = "module",
	.subject = ON_NODE,
	.fixup = FIX_MODULES,
	.stage = STAGE_MODULES,
	.read = read_rdma_ucm,
	.want = want_for_any_link,
	.text = loaded_text,
	.reveals_more = true,
	.stays = true,
};

static struct fact read_nvidia_peermem(const struct node *node, const struct function *function,
				       struct value *value)
{
	return value_from_fact(node->modules.nvidia_peermem, value);
}

static bool want_nvidia_peermem(const struct layout *layout, const struct function *function,
				struct value *value)
{
	value->number = true;
	/* Loading it would load the host's GPU driver too, in the place of the container's. */
	return layout->policy->drivers == DRIVERS_HOST && gpudirect_needs_peermem(layout);
}

const struct setting setting_nvidia_peermem = {
	.name = "nvidia_peermem",
	.title = "module",
	.subject = ON_NODE,
	.fixup = FIX_MODULES,
	.stage = STAGE_MODULES,
	.read = read_nvidia_peermem,
	.want = want_nvidia_peermem,
	.text = loaded_text,
	.stays = true,
};
