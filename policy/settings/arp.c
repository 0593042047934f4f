// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The sysctls that keep rails on one subnet from answering for each other. Of each, the kernel
 * takes the higher of a netdev's value and that of conf/all.
 */
#include "policy/settings/settings.h"

#define ARP_ANSWER_OWN 1
#define ARP_ANNOUNCE_OWN 2
#define RP_FILTER_STRICT 1
#define RP_FILTER_LOOSE 2

static bool are_in_one_subnet(const struct nic *nic, const struct nic *other)
{
	return other != nic && known(nic->subnet) &&
	       text_equal(other->subnet.value, nic->subnet.value) && !nics_share_a_bond(nic, other);
}

static bool shares_subnet(const struct layout *layout, const struct nic *nic)
{
	for_each_rail(rail, layout)
		if (are_in_one_subnet(nic, &rail->function->nic))
			return true;
	return false;
}

/*
 * With a source rule for each rail, the strict filter does no harm. Without them one rail hears
 * all the same, but only for as long as its route comes first.
 */
static bool whole_subnet_hears(const struct layout *layout, const struct nic *nic)
{
	for_each_rail(rail, layout)
		if (are_in_one_subnet(nic, &rail->function->nic) &&
		    !is_true(rail->function->nic.hears_subnet))
			return false;
	return is_true(nic->hears_subnet);
}

static struct fact read_arp_ignore(const struct node *node, const struct function *function,
				   struct value *value)
{
	return value_from_fact(function->nic.arp_ignore, value);
}

static bool want_arp_ignore(const struct layout *layout, const struct function *function,
			    struct value *value)
{
	if (MAX(value->number, layout->node->host.all_arp_ignore.value) < ARP_ANSWER_OWN)
		value->number = ARP_ANSWER_OWN;
	return shares_subnet(layout, &function->nic);
}

const struct setting setting_arp_ignore = {
	.name = "arp_ignore",
	.title = "arp_ignore",
	.subject = ON_ETHERNET_RAIL,
	.fixup = FIX_ARP,
	.stage = STAGE_HOST,
	.group = GROUP_ARP,
	.read = read_arp_ignore,
	.want = want_arp_ignore,
	.text = value_number_text,
};

static struct fact read_arp_announce(const struct node *node, const struct function *function,
				     struct value *value)
{
	return value_from_fact(function->nic.arp_announce, value);
}

static bool want_arp_announce(const struct layout *layout, const struct function *function,
			      struct value *value)
{
	if (MAX(value->number, layout->node->host.all_arp_announce.value) < ARP_ANNOUNCE_OWN)
		value->number = ARP_ANNOUNCE_OWN;
	return shares_subnet(layout, &function->nic);
}

const struct setting setting_arp_announce = {
	.name = "arp_announce",
	.title = "arp_announce",
	.subject = ON_ETHERNET_RAIL,
	.fixup = FIX_ARP,
	.stage = STAGE_HOST,
	.group = GROUP_ARP,
	.read = read_arp_announce,
	.want = want_arp_announce,
	.text = value_number_text,
};

static struct fact read_rp_filter(const struct node *node, const struct function *function,
				  struct value *value)
{
	return value_from_fact(function->nic.rp_filter, value);
}

static bool want_rp_filter(const struct layout *layout, const struct function *function,
			   struct value *value)
{
	if (MAX(value->number, layout->node->host.all_rp_filter.value) == RP_FILTER_STRICT &&
	    !whole_subnet_hears(layout, &function->nic))
		value->number = RP_FILTER_LOOSE;
	return shares_subnet(layout, &function->nic);
}

const struct setting setting_rp_filter = {
	.name = "rp_filter",
	.title = "rp_filter",
	.subject = ON_ETHERNET_RAIL,
	.fixup = FIX_ARP,
	.stage = STAGE_HOST,
	.group = GROUP_ARP,
	.read = read_rp_filter,
	.want = want_rp_filter,
	.text = value_number_text,
};
