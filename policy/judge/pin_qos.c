// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The `roce` section that describes what the rails run. It is written as a comment: in force, it
 * would have `apply` change whatever it cannot describe on every node, and drain those that differ.
 */
#include <linux/dcbnl.h>

#include "policy/file/key_text.h"
#include "policy/judge/pin_parts.h"
#include "policy/roles/ports.h"
#include "policy/settings/qos.h"

#define EXAMPLE                                                                                   \
	"# roce = { mode = \"lossless\"; dscp = 26; priority = 3; cnp_dscp = 48; cnp_priority = " \
	"6; };\n"

/* The first Ethernet rail that roce.qos does not find unlike its siblings. */
static const struct function *usual_rail(const struct pin *pin)
{
	for_each_rail(rail, pin->layout)
		if (port_is_within(pin->layout, rail, SCOPE_ETHERNET_RAIL) &&
		    !pin_fault(pin, CHECK_roce_qos, rail->function))
			return rail->function;
	return NULL;
}

static int dscp_of_tos(struct number tos)
{
	return tos.value > 0 && tos.value <= UINT8_MAX ? (int)tos.value >> 2 : UNSET;
}

/* Where no sender's default tells: one that was mapped there on purpose, else the likeliest. */
static int guess_dscp(const struct nic *nic, int priority)
{
	int first_listed = UNSET;

	for (int dscp = DSCP_VALUES - 1; dscp >= 0; dscp--) {
		if (!nic->dscp_map.value[dscp] || qos_priority_of(nic, dscp) != priority)
			continue;
		if (dscp >> 3 != priority)
			return dscp;
		first_listed = dscp;
	}
	if (first_listed == UNSET)
		return priority == DEFAULT_DSCP >> 3 ? DEFAULT_DSCP : priority << 3;
	if (nic->dscp_map.value[DEFAULT_DSCP] && qos_priority_of(nic, DEFAULT_DSCP) == priority)
		return DEFAULT_DSCP;
	return first_listed;
}

/* One class for each priority: a later sender with the same priority joins the earlier. */
static void add_class(struct roce *roce, const struct nic *nic, int dscp, word_set use)
{
	int priority = qos_priority_of(nic, dscp);

	for_each_entry(class, roce->classes, roce->class_count) {
		if (class->priority == priority) {
			class->use |= use;
			return;
		}
	}
	if (roce->class_count < MAX_CLASSES)
		roce->classes[roce->class_count++] =
			(struct roce_class){ .dscp = dscp,
					     .priority = priority,
					     .share = UNSET,
					     .lossless = set_holds(nic->pfc.value, priority),
					     .use = use };
}

/* Returns whether a DSCP had to be guessed. */
static bool find_classes(const struct node *node, const struct nic *nic, struct roce *roce)
{
	int forced = dscp_of_tos(nic->traffic_class);
	int senders[] = { [USER_NCCL] = dscp_of_tos(node->host.nccl_tc),
			  [USER_RDMA_CM] = dscp_of_tos(nic->rdma_cm_tos) };
	size_t certain;

	for_each_row(sender, senders) {
		int dscp = forced != UNSET ? forced : *sender;

		if (dscp != UNSET)
			add_class(roce, nic, dscp, 1 << (sender - senders));
	}
	certain = roce->class_count;
	for (int priority = 0; priority < PRIORITIES; priority++)
		if (set_holds(nic->pfc.value, priority))
			add_class(roce, nic, guess_dscp(nic, priority), 0);
	return roce->class_count > certain;
}

static void find_notifications(const struct nic *nic, struct roce *roce)
{
	if (known(nic->cnp_dscp) && pin_is_in_range("roce.cnp_dscp", nic->cnp_dscp.value))
		roce->cnp_dscp = (int)nic->cnp_dscp.value;
	roce->cnp_priority = qos_priority_of(nic, roce->cnp_dscp);
	if (known(nic->cnp_priority) &&
	    pin_is_in_range("roce.cnp_priority", nic->cnp_priority.value))
		roce->cnp_priority = (int)nic->cnp_priority.value;
}

static void find_shares(const struct nic *nic, struct roce *roce)
{
	for_each_entry(class, roce->classes, roce->class_count) {
		int share = nic->tc_share.value[class->priority];

		if (nic->tc_algorithm.value[class->priority] == IEEE_8021QAZ_TSA_ETS &&
		    pin_is_in_range("roce.share", share))
			class->share = share;
	}
}

/* A section, as text and as `apply` would read it. */
struct draft {
	const struct layout *node_layout;
	const struct function *rail;
	char *text;
	struct policy policy;
	struct layout layout;
};

/* Returns whether the section is valid. */
static bool draft_set(struct draft *draft, struct roce roce)
{
	struct error ignored;

	if (roce.class_count == 1 && roce.classes[0].lossless == (roce.mode != ROCE_LOSSY)) {
		roce.dscp = roce.classes[0].dscp;
		roce.priority = roce.classes[0].priority;
		roce.share = roce.classes[0].share;
		roce.class_count = 0;
	}
	draft->policy.roce = roce;
	free(draft->text);
	draft->text = key_text(pin_key("roce"), &draft->policy);
	draft->layout = *draft->node_layout;
	draft->layout.policy = &draft->policy;
	if (policy_parse(draft->text, "", NULL, &draft->policy, &ignored) < 0)
		return false;
	roce = draft->policy.roce;
	draft->policy = *draft->node_layout->policy;
	draft->policy.roce = roce;
	return true;
}

static bool would_change(const struct draft *draft, const struct setting *setting)
{
	const struct function *subject = setting->subject == ON_NODE ? NULL : draft->rail;

	return setting->fixup == FIX_ROCE &&
	       setting_compare(setting, &draft->layout, subject).differs;
}

/* Of the keys that can leave a setting alone or describe it, adds those that are needed. */
static bool draft_closest(struct draft *draft, struct roce roce)
{
	struct roce with_shares;

	if (!draft_set(draft, roce))
		return false;
	if (would_change(draft, &setting_max_rate))
		roce.keep |= 1 << KEEP_MAX_RATE;
	if (would_change(draft, &setting_pause) && roce.mode == ROCE_LOSSY)
		roce.keep |= 1 << KEEP_PAUSE;
	if (!would_change(draft, &setting_ets))
		return draft_set(draft, roce);
	with_shares = roce;
	find_shares(&draft->rail->nic, &with_shares);
	if (draft_set(draft, with_shares) && !would_change(draft, &setting_ets))
		return true;
	roce.ets = false;
	return draft_set(draft, roce);
}

static void write_draft(const struct draft *draft, bool guessed, FILE *out)
{
	struct str changes = { "" };

	for_each_setting(setting)
		if (would_change(draft, setting))
			str_join(&changes, ", ", "%s", setting->title);
	fputs("# The RoCE QoS that this node runs. It is not enforced until the last line below "
	      "is\n"
	      "# uncommented: then check compares it on every node, and apply sets it.\n",
	      out);
	if (guessed)
		fputs("# No sender's default tells the DSCP of a lossless priority, so that is a "
		      "guess.\n",
		      out);
	if (changes.s[0])
		fprintf(out, "# On this node apply would then change: %s.\n", changes.s);
	fprintf(out, "# %s\n", draft->text);
}

static void write_qos_of(const struct pin *pin, const struct function *rail, FILE *out)
{
	AUTO_FREE struct draft *draft = alloc_zeroed(sizeof(*draft));
	struct roce roce = pin->policy.roce;
	bool guessed = find_classes(pin->layout->node, &rail->nic, &roce);

	draft->node_layout = pin->layout;
	draft->rail = rail;
	roce.mode = rail->nic.pfc.value ? ROCE_LOSSLESS : ROCE_LOSSY;
	find_notifications(&rail->nic, &roce);
	if (!roce.class_count)
		fputs("# The rails run no RoCE QoS, and none is enforced. These are NVIDIA's "
		      "defaults,\n"
		      "# which must agree with the switches' before apply sets them.\n" EXAMPLE,
		      out);
	else if (draft_closest(draft, roce))
		write_draft(draft, guessed, out);
	else
		fputs("# No `roce` section describes the QoS that the rails run, and none is "
		      "enforced.\n",
		      out);
	free(draft->text);
}

void pin_write_unenforced_qos(const struct pin *pin, FILE *out)
{
	const struct function *rail = usual_rail(pin);

	if (rail && known(rail->nic.pfc) && known(rail->nic.dscp_map))
		write_qos_of(pin, rail, out);
	else
		fputs("# RoCE QoS is not enforced, and none could be read here. For Ethernet "
		      "rails, these\n"
		      "# are NVIDIA's defaults, which must agree with the switches' before apply "
		      "sets them.\n" EXAMPLE,
		      out);
}
