// SPDX-License-Identifier: GPL-2.0-or-later
/* The entries under `ports`: the site's own, and new ones that protect and pin other cards. */
#include "policy/judge/pin_parts.h"
#include "policy/roles/ports.h"
#include "probes/facts/link.h"

/* What an entry should say of one port. */
struct wish {
	int role, rate;
	bool written;
};

struct entries {
	struct pin *pin;
	const struct layout *layout;
	struct wish wishes[MAX_NICS];
};

/* The keys that an entry may match by, in the order in which they are tried. */
enum {
	BY_SLOT = 1 << 0,
	BY_MODEL = 1 << 1,
	BY_FUNCTION = 1 << 2,
	BY_ADDRESS = 1 << 3,
};

/* Addresses differ between nodes of one build, so they come last. They always tell a port. */
static const unsigned int ways_to_match[] = {
	BY_SLOT,
	BY_SLOT | BY_FUNCTION,
	BY_MODEL,
	BY_MODEL | BY_FUNCTION,
	BY_SLOT | BY_MODEL,
	BY_SLOT | BY_MODEL | BY_FUNCTION,
	BY_ADDRESS,
};

static const struct port_rule blank_rule = { .address = UNSET,
					     .function = UNSET,
					     .count = UNSET,
					     .role = UNSET,
					     .rate = UNSET,
					     .link_type = UNSET };

static struct wish *wish_of(struct entries *entries, const struct fabric_port *port)
{
	return &entries->wishes[port - entries->layout->ports];
}

/* With a role or a name added, such an entry would let `apply` change a protected card. */
static bool must_stay_as_it_is(const struct port_rule *rule)
{
	return rule && rule->link_type != UNSET && !port_rule_names_a_card(rule);
}

static enum role guess_role(const struct layout *layout, const struct fabric_port *port)
{
	bool on_a_rail = false;

	for_each_nic(sibling, layout) {
		if (card_of(layout->node, sibling->function) !=
		    card_of(layout->node, port->function))
			continue;
		if (is_true(sibling->function->nic.default_route) && sibling->role != ROLE_RAIL)
			return ROLE_MANAGEMENT;
		on_a_rail |= sibling->role == ROLE_RAIL;
	}
	/* A role that protects an idle second port would keep `apply` from the rail beside it. */
	if (on_a_rail && !port_is_judged(port) && !port_active_count(port) &&
	    port->function->nic.port_count)
		return ROLE_UNUSED;
	return ROLE_STORAGE;
}

/* In Gb/s, or UNSET for a port that is down or whose rate cannot be believed. */
static int rate_of(const struct layout *layout, const struct fabric_port *port)
{
	int64_t rate = port_rate(layout->node, port).value / 1000;

	return pin_is_in_range("ports.rate", rate) ? (int)rate : UNSET;
}

static bool pins_rate(struct entries *entries, const struct fabric_port *port)
{
	int role = wish_of(entries, port)->role;

	/* A rate makes a port a judged one, which needs its RDMA device. */
	return (role == ROLE_STORAGE || role == ROLE_MANAGEMENT) &&
	       port_is_driven(entries->layout, port) && !must_stay_as_it_is(port->rule) &&
	       (!port->rule || port->rule->rate == UNSET);
}

/* Of the same port on cards of the same model and use. */
static int best_rate_of_like(struct entries *entries, const struct fabric_port *port)
{
	const struct function *function = port->function;
	int best = UNSET;

	for_each_nic(like, entries->layout)
		if (pins_rate(entries, like) &&
		    wish_of(entries, like)->role == wish_of(entries, port)->role &&
		    like->function->device.value == function->device.value &&
		    like->function->nic.link_type.value == function->nic.link_type.value &&
		    address_function(like->function->address) ==
			    address_function(function->address))
			best = MAX(best, rate_of(entries->layout, like));
	return best;
}

static void make_wishes(struct entries *entries)
{
	const struct layout *layout = entries->layout;

	for_each_nic(port, layout) {
		const struct port_rule *rule = port->rule ?: &blank_rule;
		struct wish *wish = wish_of(entries, port);

		*wish = (struct wish){ .role = rule->role, .rate = rule->rate };
		if (port->role == ROLE_OTHER && !port->serves_rail && !must_stay_as_it_is(rule))
			wish->role = guess_role(layout, port);
	}
	for_each_nic(port, layout)
		if (port->role != ROLE_NVSWITCH && pins_rate(entries, port) &&
		    rate_of(layout, port) != UNSET)
			wish_of(entries, port)->rate = best_rate_of_like(entries, port);
}

/* Whether every port that the entry would hold for wishes the same as this one. */
static bool suits_all(struct entries *entries, const struct port_rule *rule,
		      const struct fabric_port *port)
{
	const struct wish *wish = wish_of(entries, port);

	for_each_nic(other, entries->layout) {
		const struct wish *others = wish_of(entries, other);

		if (port_rule_fits(rule, other->function) &&
		    (other->rule != port->rule || others->role != wish->role ||
		     others->rate != wish->rate))
			return false;
	}
	return port_rule_fits(rule, port->function);
}

/* Narrows the site's entry, or a blank one. Returns false if the port lacks such a mark. */
static bool match_by(unsigned int way, const struct function *function, struct port_rule *rule)
{
	if ((way & BY_SLOT && !function_slot(function)) ||
	    (way & BY_MODEL && !known(function->model)))
		return false;
	if (way & BY_SLOT)
		text_copy(rule->slot, sizeof(rule->slot), function_slot(function));
	if (way & BY_MODEL)
		text_copy(rule->model, sizeof(rule->model), function->model.value);
	if (way & BY_FUNCTION)
		rule->function = (int)address_function(function->address);
	if (way & BY_ADDRESS)
		rule->address = function->address;
	return true;
}

static struct port_rule rule_for(struct entries *entries, const struct fabric_port *port)
{
	struct port_rule rule = blank_rule;

	for_each_row(way, ways_to_match) {
		rule = port->rule ? *port->rule : blank_rule;
		rule.count = UNSET;
		if (match_by(*way, port->function, &rule) && suits_all(entries, &rule, port))
			break;
	}
	return rule;
}

static void warn_of_port(struct entries *entries, const struct fabric_port *port, size_t entry)
{
	const struct layout *layout = entries->layout;
	struct str name = device_name(layout, port->function);
	int rate = rate_of(layout, port), best = best_rate_of_like(entries, port);

	if (!pins_rate(entries, port) || rate >= best)
		return;
	if (rate == UNSET)
		pin_warn(entries->pin, "ports", entry,
			 "%s is down, although another port of its kind is up. So the policy does "
			 "not require its link.",
			 name.s);
	else
		pin_warn(entries->pin, "ports", entry, "%s runs at only %s.", name.s,
			 rate_text(rate * INT64_C(1000)).s);
}

/* `port` is one that the entry holds for, or NULL to write it as it is. */
static void add_entry(struct entries *entries, struct port_rule rule,
		      const struct fabric_port *port)
{
	struct policy *policy = &entries->pin->policy;
	int fitting = layout_ports_fitting(entries->layout, &rule);

	if (policy->port_count == MAX_PORT_RULES) {
		pin_warn(entries->pin, "ports", MAX_PORT_RULES - 1,
			 "No more entries fit in a policy.");
		return;
	}
	if (fitting < MAX(rule.count, 1))
		pin_warn(entries->pin, "ports", policy->port_count, "This node has %d such port%s.",
			 fitting, plural(fitting));
	if (port) {
		const struct wish *wish = wish_of(entries, port);

		/* Without a count, the loss of one of them would leave the entry satisfied. */
		if (wish->rate != rule.rate && (fitting > 1 || !port_rule_names_a_card(&rule)))
			rule.count = MAX(rule.count, fitting);
		rule.role = wish->role;
		rule.rate = wish->rate;
	}
	for_each_nic(held, entries->layout) {
		if (wish_of(entries, held)->written || !port_rule_fits(&rule, held->function))
			continue;
		wish_of(entries, held)->written = true;
		warn_of_port(entries, held, policy->port_count);
	}
	policy->ports[policy->port_count++] = rule;
}

/* For the ports that this entry of the site's holds for, or with NULL none, and does not suit. */
static void add_narrower_entries(struct entries *entries, const struct port_rule *site_rule)
{
	const struct port_rule *said = site_rule ?: &blank_rule;

	for_each_nic(port, entries->layout) {
		const struct wish *wish = wish_of(entries, port);

		if (port->rule == site_rule && !wish->written &&
		    (wish->role != said->role || wish->rate != said->rate))
			add_entry(entries, rule_for(entries, port), port);
	}
}

static void keep_site_entry(struct entries *entries, const struct port_rule *rule)
{
	for_each_nic(port, entries->layout) {
		if (port->rule == rule && suits_all(entries, rule, port)) {
			add_entry(entries, *rule, port);
			return;
		}
	}
	add_narrower_entries(entries, rule);
	add_entry(entries, *rule, NULL);
}

void pin_ports(struct pin *pin)
{
	struct entries entries = { .pin = pin, .layout = pin->layout };
	const struct policy *site = pin->layout->policy;

	make_wishes(&entries);
	pin->policy.port_count = 0;
	for_each_entry(rule, site->ports, site->port_count)
		keep_site_entry(&entries, rule);
	add_narrower_entries(&entries, NULL);
}
