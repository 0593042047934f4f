// SPDX-License-Identifier: GPL-2.0-or-later
/* Questions to an InfiniBand fabric, through libibmad. They only get and never set. */
#include <inttypes.h>
#include <sys/random.h>

#include "probes/base/clock.h"
#include "probes/base/libraries.h"
#include "probes/base/worker.h"
#include "probes/machine/reader.h"

/* Subnet management packets have no flow control, so one lost answer proves nothing. */
#define TRIES 3
#define ANSWER_MS 1000
#define LONGEST_PAUSE_MS 250
#define FIRST_PLANE 1
#define SM_STATE_MASTER 3
#define SHARP_SERVICE "SHArP.AggregationManager"
#define SERVICE_NAME_OFFSET 48
#define SERVICE_NAME_COMPONENT (1 << 6)
#define SA_NO_RECORDS 0x300
#define SA_TOO_MANY_RECORDS 0x400

static void release_port(struct ibmad_port **port)
{
	if (*port)
		libibmad.rpc_close_port(*port);
}

/* A link without a subnet manager has a neighbour too. */
static int linked_port(const struct nic *nic)
{
	const struct port *port = nic_active_port(nic);

	for_each_entry(each, nic->ports, nic->port_count)
		if (!port && each->state.value >= STATE_INIT)
			port = each;
	return port ? (int)port->number.value : 0;
}

/* NULL with errno set, also where libibmad cannot be loaded. */
static struct ibmad_port *open_port(char *device, int number, int *classes, int count)
{
	struct ibmad_port *port;
	struct error ignored;
	int r = libibmad_load(&ignored);

	if (r < 0) {
		errno = -r;
		return NULL;
	}
	port = libibmad.rpc_open_port(device, number, classes, count);
	if (port)
		libibmad.rpc_set_retries(port, 1);
	return port;
}

/* An SMI device has a port for each plane, and the kernel gives them all the whole port's state. */
static int smp_port_number(const struct nic *nic)
{
	return known(nic->smi_rdma) ? FIRST_PLANE : linked_port(nic);
}

/*
 * Fails without QP0, as on a VF. A planarized port has that on its SMI device, if one was added.
 * libibmad finds the device itself only from version 56, by reading every card of the machine.
 */
static struct ibmad_port *open_for_smps(struct nic *nic)
{
	int classes[] = { IB_SMI_CLASS, IB_SMI_DIRECT_CLASS };
	char *device = known(nic->smi_rdma) ? nic->smi_rdma_key.s : nic->rdma_key.s;
	struct ibmad_port *port =
		open_port(device, smp_port_number(nic), classes, ARRAY_SIZE(classes));

	if (!port)
		set_unreadable(nic->master_sm, errno ? errno : EIO);
	return port;
}

/* A cluster's nodes may all ask at one instant, and must not do so again. */
static void pause_before(int try)
{
	uint8_t chance = 0;

	if (try && getrandom(&chance, sizeof(chance), GRND_NONBLOCK) > 0)
		clock_sleep_ms(chance * LONGEST_PAUSE_MS / UINT8_MAX);
	worker_heartbeat();
}

/* libibmad gives up at once when its own wait ends before the kernel's, so the tries are here. */
static bool get(const struct ibmad_port *port, ib_portid_t to, int attribute,
		uint8_t answer[IB_SMP_DATA_SIZE])
{
	for (int try = 0; try < TRIES; try++) {
		pause_before(try);
		memset(answer, 0, IB_SMP_DATA_SIZE);
		if (libibmad.query_via(answer, &to, attribute, 0, ANSWER_MS, port))
			return true;
	}
	return false;
}

static struct str guid_text(uint8_t *answer, enum MAD_FIELDS field)
{
	return str_format("0x%016" PRIx64, libibmad.get_field64(answer, 0, field));
}

static void ask_neighbour(const struct ibmad_port *port, struct nic *nic)
{
	ib_portid_t one_hop = { .drpath = { .cnt = 1, .p = { 0, smp_port_number(nic) } } };
	uint8_t answer[IB_SMP_DATA_SIZE + 1] = { 0 };

	if (!get(port, one_hop, IB_ATTR_NODE_INFO, answer)) {
		set_unreadable(nic->switch_id, ETIMEDOUT);
	} else if (libibmad.get_field(answer, 0, IB_NODE_TYPE_F) != IB_NODE_SWITCH) {
		set_absent(nic->switch_id);
	} else {
		set_text(nic->switch_id, guid_text(answer, IB_NODE_GUID_F).s);
		set_text(nic->switch_port,
			 str_format("%u", libibmad.get_field(answer, 0, IB_NODE_LOCAL_PORT_F)).s);
		if (get(port, one_hop, IB_ATTR_NODE_DESC, answer) && *text_trim((char *)answer))
			set_text(nic->switch_name, text_trim((char *)answer));
	}
}

/* A port that cannot even ask itself says nothing of the subnet manager. */
static void read_neighbour(const struct reading *reading)
{
	struct nic *nic = &reading->function->nic;
	AUTO(release_port) struct ibmad_port *port = open_for_smps(nic);
	uint8_t answer[IB_SMP_DATA_SIZE];

	if (!port)
		return;
	if (!get(port, (ib_portid_t){ 0 }, IB_ATTR_PORT_INFO, answer)) {
		set_unreadable(nic->master_sm, ECOMM);
		return;
	}
	nic->sm_lid = number_of(libibmad.get_field(answer, 0, IB_PORT_SMLID_F));
	nic->sm_sl = number_of(libibmad.get_field(answer, 0, IB_PORT_SMSL_F));
	set_text(nic->subnet_prefix, guid_text(answer, IB_PORT_GID_PREFIX_F).s);
	ask_neighbour(port, nic);
}

static bool has_infiniband_link(const struct reading *reading)
{
	const struct nic *nic = &reading->function->nic;

	return nic->link_type.value == LINK_INFINIBAND && linked_port(nic);
}

/* A fabric that is slow to answer must not drain its nodes, so these three are optional. */
const struct reader ib_neighbour_reader = {
	.name = "ib_neighbour",
	.what = "the InfiniBand ports' subnets and switches",
	.facts = &neighbour_block,
	.more_facts = &ib_subnet_block,
	.pass = PASS_NEIGHBOURS,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_FABRIC,
	.flags = LIVE_ONLY | ASKS_FIRMWARE | OPTIONAL,
	.applies = has_infiniband_link,
	.read = read_neighbour,
};

/* The subnet administrator is asked through QP1, which an SMI device does not have. */
static struct number ask_for_sharp(struct nic *nic, ib_portid_t manager)
{
	int class = IB_SA_CLASS;
	AUTO(release_port)
	struct ibmad_port *port = open_port(nic->rdma_key.s, linked_port(nic), &class, 1);

	if (!port)
		return (struct number){ .is = fact_unreadable(errno ? errno : EIO) };
	manager.qp = 1;
	manager.qkey = IB_DEFAULT_QP1_QKEY;
	for (int try = 0; try < TRIES; try++) {
		uint8_t record[IB_SA_DATA_SIZE] = { 0 };
		ib_rpc_t call = { .mgtclass = IB_SA_CLASS,
				  .method = IB_MAD_METHOD_GET,
				  .attr.id = IB_SA_ATTR_SERVICERECORD,
				  .mask = SERVICE_NAME_COMPONENT,
				  .dataoffs = IB_SA_DATA_OFFS,
				  .datasz = IB_SA_DATA_SIZE,
				  .timeout = ANSWER_MS };

		pause_before(try);
		memcpy(record + SERVICE_NAME_OFFSET, SHARP_SERVICE, sizeof(SHARP_SERVICE));
		if (libibmad.rpc(port, &call, &manager, record, record) ||
		    call.rstatus == SA_TOO_MANY_RECORDS)
			return number_of(true);
		if (call.rstatus == SA_NO_RECORDS)
			return number_of(false);
	}
	return (struct number){ .is = fact_unreadable(ETIMEDOUT) };
}

static void ask_for_master(struct nic *nic, ib_portid_t manager)
{
	AUTO(release_port) struct ibmad_port *port = open_for_smps(nic);
	uint8_t answer[IB_SMP_DATA_SIZE];

	if (!port)
		return;
	if (IB_LID_VALID(manager.lid) && get(port, manager, IB_ATTR_SMINFO, answer) &&
	    libibmad.get_field(answer, 0, IB_SMINFO_STATE_F) == SM_STATE_MASTER)
		set_text(nic->master_sm, guid_text(answer, IB_SMINFO_GUID_F).s);
	else
		set_absent(nic->master_sm);
}

static void ask_manager(const struct reading *reading)
{
	struct nic *nic = &reading->function->nic;
	ib_portid_t manager = { .lid = (int)nic->sm_lid.value, .sl = nic->sm_sl.value };

	ask_for_master(nic, manager);
	if (known(nic->master_sm) && (reading->questions->wants & WANT_SHARP))
		nic->sharp = ask_for_sharp(nic, manager);
}

static bool can_ask(const struct nic *nic)
{
	return nic_active_port(nic) && known(nic->sm_lid);
}

/* Two subnets that both keep the default prefix, and give their managers one LID, look alike. */
static bool share_subnet(const struct nic *a, const struct nic *b)
{
	return a->sm_lid.value == b->sm_lid.value &&
	       text_equal(a->subnet_prefix.value, b->subnet_prefix.value);
}

/* The port that asks for its whole subnet. In `accept` each asks for itself. */
static const struct nic *first_asker(const struct reading *reading)
{
	const struct nic *own = &reading->function->nic;

	if (is_true(reading->node->host.acceptance))
		return own;
	for_each_function(function, reading->node)
		if (can_ask(&function->nic) && share_subnet(&function->nic, own))
			return &function->nic;
	return own;
}

static bool asks_first(const struct reading *reading)
{
	const struct nic *nic = &reading->function->nic;

	return can_ask(nic) && first_asker(reading) == nic;
}

const struct reader manager_reader = {
	.name = "manager",
	.what = "the subnet manager's answer",
	.facts = &manager_block,
	.pass = PASS_MANAGERS,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_FABRIC,
	.flags = LIVE_ONLY | ASKS_FIRMWARE | OPTIONAL,
	.applies = asks_first,
	.read = ask_manager,
};

static bool asks_later(const struct reading *reading)
{
	return can_ask(&reading->function->nic) && !asks_first(reading);
}

/* Only an answer is passed on: silence may be the asking port's own fault. */
static void share_or_ask(const struct reading *reading)
{
	const struct nic *first = first_asker(reading);
	struct nic *nic = &reading->function->nic;

	if (!known(first->master_sm)) {
		ask_manager(reading);
		return;
	}
	nic->master_sm = first->master_sm;
	nic->sharp = first->sharp;
}

const struct reader other_manager_reader = {
	.name = "other_manager",
	.what = "the subnet manager's answer",
	.facts = &manager_block,
	.pass = PASS_OTHER_MANAGERS,
	.subject = EACH_JUDGED_PORT,
	.needs = WANT_FABRIC,
	.flags = LIVE_ONLY | ASKS_FIRMWARE | OPTIONAL,
	.applies = asks_later,
	.read = share_or_ask,
};
