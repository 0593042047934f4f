/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One PCI function of a ConnectX-7, with its port. One thread is the firmware of all of them. */
#pragma once

#include <linux/mlx5/driver.h>
#include <linux/mlx5/port.h>

#include "counters.h"
#include "pci_function.h"

#define FIRMWARE_MAJOR 28
#define FIRMWARE_MINOR 39
#define FIRMWARE_PATCH 1002

#define COMMAND_SLOTS 32
#define PRIORITIES 8
#define DSCP_VALUES 64
#define GATEWAY_SIZE 0x18
#define MAILBOX_WORDS 256
#define NAME_SIZE 40
#define MAX_TALLIES 192

/* As LINK_TYPE_Pn counts. */
enum link_type {
	LINK_INFINIBAND = 1,
	LINK_ETHERNET = 2
};

/* clang-format off */
/* The world outside the firmware, each with its value on a new card. docs/lab.md describes them. */
#define NUMBER_KNOBS(KNOB) \
	KNOB(refuse_skip, 0) \
	KNOB(refuse_count, 0) \
	KNOB(slow_ms, 0) \
	KNOB(signal, SIGKILL) \
	KNOB(signal_skip, 0) \
	KNOB(signal_group, 0) \
	KNOB(writes, 0) \
	KNOB(locked_commands, 0) \
	KNOB(down_reason, 0) \
	KNOB(retrain_ms, 100) \
	KNOB(speed, 400) \
	KNOB(width, 4) \
	KNOB(sm_lid, 1) \
	KNOB(sm_silent, 0) \
	KNOB(dcbx_firmware, 1) \
	KNOB(peer_pfc, 0) \
	KNOB(module_kind, 1) \
	KNOB(module_heat, 50) \
	KNOB(light, 15000) \
	KNOB(latched_reads, 0) \
	KNOB(traffic_priority, 3) \
	KNOB(sent_mib, 0) \
	KNOB(received_mib, 0) \
	KNOB(paused_us, 0) \
	KNOB(pausing_us, 0) \
	KNOB(discards, 0) \
	KNOB(storm_warnings, 0) \
	KNOB(storm_errors, 0) \
	KNOB(sequence_errors, 0) \
	KNOB(congestion_marks, 0) \
	KNOB(syndrome, 0) \
	KNOB(fatal, 0) \
	KNOB(factory_link_type, 0) \
	KNOB(next_link_type, 0) \
	KNOB(link_type_fixed, 0) \
	KNOB(link_type_read_only, 0) \
	KNOB(forgets, 0) \
	KNOB(reloads_at_reboot, 0) \
	KNOB(flash_writes, 0) \
	KNOB(tool_accesses, 0) \
	KNOB(tool_lock, 0) \
	KNOB(gateway_lock, 0)

/* Each holds the name of the commands that it hits. */
#define COMMAND_KNOBS(KNOB) KNOB(refuse) KNOB(ignore) KNOB(slow) KNOB(signal_at)

#define NUMBER_MEMBER(name, initial) u32 name;
#define COMMAND_MEMBER(name) char name[NAME_SIZE];
#define COUNTER_MEMBER(name, group, layout, field) u32 name;
/* clang-format on */

struct knobs {
	NUMBER_KNOBS(NUMBER_MEMBER)
	COMMAND_KNOBS(COMMAND_MEMBER)
	PORT_COUNTERS(COUNTER_MEMBER)
};

struct port {
	bool admin_up, link_up;
	unsigned long trained_at;
	u32 announced_sm_lid;
	u16 mtu, vport_mtu;
	bool roce_enabled;
};

struct qos {
	u8 trust, dscp_priority[DSCP_VALUES];
	u8 pfc_tx, pfc_rx, pause_tx, pause_rx;
	u8 priority_class[PRIORITIES];
	struct {
		u8 group, share, rate_unit, rate;
	} classes[PRIORITIES];
	u32 priority_buffers;
	u32 buffers[MLX5_ST_SZ_DW(pbmc_reg)];
	bool host_owns_buffers;
	u8 ecn_priorities[2]; /* by whether it is the reaction point */
	__be32 traffic_class;
	u32 reaction[MLX5_ST_SZ_DW(cong_control_r_roce_ecn_rp)];
	u32 notification[MLX5_ST_SZ_DW(cong_control_r_roce_ecn_np)];
};

struct gateway {
	u32 space, ticket, address, data;
	u32 other_semaphore, control;
	u32 mailbox[MAILBOX_WORDS];
	unsigned long started;
};

struct card {
	struct kobject folder; /* of its knobs; it owns this struct */
	struct list_head list;
	struct function *function;
	struct mlx5_init_seg __iomem *bar;
	enum link_type link_type;
	struct knobs knobs;
	struct port port;
	struct qos qos;
	struct gateway gateway;

	unsigned long waiting, rung; /* command slots */
	unsigned long seen_at[COMMAND_SLOTS];
	unsigned long pending_vectors;
	struct list_head queues;
	struct ida uars, event_queues;
	u32 last_object;
	bool halted;

	struct {
		char name[NAME_SIZE];
		u32 count;
	} tallies[MAX_TALLIES];
};

/* Both return an MLX5_CMD_STAT_*. `out` starts as zeros, and is large enough for any layout. */
typedef int command_handler(struct card *card, void *in, void *out);
typedef int register_handler(struct card *card, void *in, void *out, bool write);

/* The runner fails a case in which the kernel logs these words. */
#define no_model(format, ...) pr_notice("lab_firmware: no model of " format "\n", ##__VA_ARGS__)

static inline bool is_ethernet(const struct card *card)
{
	return card->link_type == LINK_ETHERNET;
}

static inline u8 port_number(const struct card *card)
{
	return PCI_FUNC(card->function->devfn) + 1;
}

static inline u16 card_lid(const struct card *card)
{
	return card->function->bus << 1 | PCI_FUNC(card->function->devfn);
}

static inline u64 card_guid(const struct card *card)
{
	return 0x0200000300000000 | card->function->bus << 8 | PCI_FUNC(card->function->devfn);
}

/* card.c */
extern struct mutex firmware_lock;
int cards_start(void);
struct card *card_create(struct function *function, enum link_type type);
void card_destroy(struct card *card);
struct card *card_of_port(const struct card *sibling, u8 port);

/* msi.c */
void msi_deliver(struct card *card);

/* command_queue.c */
bool command_queue_poll(struct card *card);

/* commands.c */
void command_name(void *in, char name[NAME_SIZE]);
bool command_exists(const char *name);
command_handler command_run;

/* caps.c */
command_handler query_caps, query_adapter;
register_handler access_pcam, access_mcam, access_qcam;

/* vport.c */
command_handler query_vport_state, query_nic_vport, modify_nic_vport, query_hca_vport, query_gid,
	query_pkey;

/* queues.c */
command_handler create_eq, destroy_eq, create_cq, destroy_cq, create_sq, destroy_sq, create_qp,
	reset_qp, destroy_qp;
int event_queue_for(struct card *card, u8 type);
void event_post(struct card *card, int number, struct mlx5_eqe *event);
bool queues_poll(struct card *card);
void queues_forget(struct card *card);

/* registers.c */
void register_name(u16 id, bool write, char name[NAME_SIZE]);
bool register_exists(const char *name);
int register_access(struct card *card, u16 id, void *in, void *out, bool write);

/* port.c */
void port_reset(struct card *card);
void port_poll(struct card *card);
u8 port_ib_state(const struct card *card);
u8 port_physical_state(const struct card *card);
register_handler access_ptys, access_paos, access_pmtu, access_pddr, access_pvlc, access_pplm;

/* counters.c */
register_handler access_ppcnt;
command_handler query_vport_counters, query_queue_counters, query_congestion_counters;

/* cable.c */
register_handler access_mcia;

/* qos.c */
void qos_reset(struct card *card);
u8 qos_pfc(const struct card *card, u8 own);
register_handler access_pfcc, access_qpts, access_qpdpm, access_qtct, access_qetcr,
	access_dcbx_param, access_traffic_class;

/* buffers.c */
void buffers_reset(struct card *card);
void buffers_follow_flow_control(struct card *card);
void *buffer_of_priority(const struct qos *qos, int priority);
bool buffer_lacks_headroom(const struct card *card, int priority);
register_handler access_pbmc, access_pptb;

/* congestion.c */
void congestion_reset(struct card *card);
command_handler query_congestion, modify_congestion, query_ecn, modify_ecn;

/* mad.c */
command_handler local_mad;
bool fabric_answer(struct card *card, void *mad);

/* gateway.c */
u32 gateway_read(struct card *card, int offset);
void gateway_write(struct card *card, int offset, u32 value);
bool gateway_poll(struct card *card);

/* nv_config.c */
register_handler access_mnvda, access_mnvqc, access_mnvgc, access_mgir, access_mqis, access_mfrl;

/* faults.c */
enum fate {
	FATE_RUN,
	FATE_REFUSE,
	FATE_IGNORE
};

unsigned long command_delay(struct card *card, const char *name);
enum fate command_admit(struct card *card, const char *name);

/* knobs.c */
int knobs_init(void);
/* From here on the card is freed by kobject_put(), also after a failure. */
int knobs_create(struct card *card);

/* view.c */
ssize_t view_registers(const struct card *card, char *text);
ssize_t view_commands(const struct card *card, char *text);
