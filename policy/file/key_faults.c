// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/file/key_faults.h"

#include "policy/file/policy.h"

const char *port_fault(void *owner)
{
	const struct port_rule *rule = owner;

	if (rule->address == UNSET && !rule->slot[0] && !rule->model[0])
		return "an entry needs an address, a slot or a model";
	if (rule->role == UNSET && rule->rate == UNSET && rule->link_type == UNSET)
		return "an entry needs a role, a rate or a link_type";
	return NULL;
}

const char *class_fault(void *owner)
{
	const struct roce_class *class = owner;

	if (class->dscp == UNSET || class->priority == UNSET)
		return "a class needs a dscp and a priority";
	return NULL;
}

const char *gpus_fault(void *owner)
{
	const struct policy *policy = owner;

	if (!policy_takes_version(policy->gpu_driver))
		return "driver must be a version such as \"570.133.20\"";
	return NULL;
}

const char *pcie_fault(void *owner)
{
	int width = ((const struct policy *)owner)->pcie_width;

	if (width != UNSET && width != 12 && !powerof2(width))
		return "width must be 1, 2, 4, 8, 12, 16 or 32";
	return NULL;
}

static bool is_relative(const char *path)
{
	return path[0] && path[0] != '/';
}

const char *rails_fault(void *owner)
{
	const struct policy *policy = owner;
	size_t length = 0;

	/* A fact holds them all, with any value. */
	for_each_entry(pin, policy->nvconfig, policy->nvconfig_count)
		length += strlen(pin->name) + strlen("=2147483647 ");
	if (length > sizeof(((struct sentence *)NULL)->value))
		return "nvconfig has more names than a report can hold; pin fewer";
	if (!policy_takes_version(policy->firmware))
		return "firmware must be a version such as \"28.39.1002\"";
	if (is_relative(policy->topology_file))
		return "topology_file must be an absolute path";
	return NULL;
}

const char *infiniband_fault(void *owner)
{
	const struct policy *policy = owner;

	for_each_entry(pkey, policy->pkeys, policy->pkey_count)
		if (*pkey == PKEY_FULL_MEMBER)
			return "0x8000 is not a partition key";
	return NULL;
}

static bool xid_lists_meet(const struct xid_list *a, const struct xid_list *b)
{
	for_each_entry(code, a->codes, a->count)
		for_each_entry(other, b->codes, b->count)
			if (*code == *other)
				return true;
	return false;
}

const char *xids_fault(void *owner)
{
	const struct policy *policy = owner;

	if (xid_lists_meet(&policy->xids_fail, &policy->xids_warn) ||
	    xid_lists_meet(&policy->xids_fail, &policy->xids_ignore) ||
	    xid_lists_meet(&policy->xids_warn, &policy->xids_ignore))
		return "a number may be in only one of fail, warn and ignore";
	return NULL;
}

const char *prometheus_fault(void *owner)
{
	const struct policy *policy = owner;

	if (is_relative(policy->prometheus_folder))
		return "folder must be an absolute path";
	return NULL;
}

const char *kubernetes_fault(void *owner)
{
	const struct policy *policy = owner;

	if (is_relative(policy->feature_folder))
		return "feature_folder must be an absolute path";
	return NULL;
}

const char *slurm_fault(void *owner)
{
	const struct policy *policy = owner;

	if (is_relative(policy->slurm_scontrol) || is_relative(policy->slurm_conf))
		return "scontrol and conf must be absolute paths";
	if (policy->slurm_max_drained[0] && policy_drain_limit(policy, 1) < 0)
		return "max_drained must be a count such as 20, or a share such as \"10%\"";
	return NULL;
}
