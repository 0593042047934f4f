// SPDX-License-Identifier: GPL-2.0-or-later
/* The access registers, which the driver reaches by command and mstconfig through the gateway. */
#include "../kmod/lab_register.h"
#include "card.h"

/* The kernel's headers do not name these. */
enum {
	MLX5_REG_MGIR = 0x9020,
	MLX5_REG_MNVDA = 0x9024,
	MLX5_REG_MNVQC = 0x9030,
	MLX5_REG_MNVGC = 0x9034,
	MLX5_REG_MQIS = 0x9064,
};

#define BOOT_IMAGE 1

/* Reads as zeros, and takes any write. */
static int access_nothing(struct card *card, void *in, void *out, bool write)
{
	return MLX5_CMD_STAT_OK;
}

static int access_node_description(struct card *card, void *in, void *out, bool write)
{
	strcpy(out, "MT4129 ConnectX7 lab");
	return MLX5_CMD_STAT_OK;
}

static int access_mcqs(struct card *card, void *in, void *out, bool write)
{
	MLX5_SET(mcqs_reg, out, last_index_flag, 1);
	MLX5_SET(mcqs_reg, out, identifier, BOOT_IMAGE);
	return MLX5_CMD_STAT_OK;
}

static int access_mcqi(struct card *card, void *in, void *out, bool write)
{
	MLX5_SET(mcqi_version, MLX5_ADDR_OF(mcqi_reg, out, data), version,
		 FIRMWARE_MAJOR << 24 | FIRMWARE_MINOR << 16 | FIRMWARE_PATCH);
	return MLX5_CMD_STAT_OK;
}

/* clang-format off */
#define REGISTER(name, handler) { MLX5_REG_##name, #name, handler }

static const struct access_register {
	u16 id;
	const char *name;
	register_handler *handler;
} registers[] = {
	REGISTER(PTYS, access_ptys), REGISTER(PAOS, access_paos), REGISTER(PMTU, access_pmtu),
	REGISTER(PPCNT, access_ppcnt), REGISTER(PDDR, access_pddr), REGISTER(PVLC, access_pvlc),
	REGISTER(PPLM, access_pplm), REGISTER(MCIA, access_mcia),

	REGISTER(PFCC, access_pfcc), REGISTER(QPTS, access_qpts), REGISTER(QPDPM, access_qpdpm),
	REGISTER(QTCT, access_qtct), REGISTER(QETCR, access_qetcr),
	REGISTER(DCBX_PARAM, access_dcbx_param), REGISTER(LAB_TRAFFIC_CLASS, access_traffic_class),
	REGISTER(PBMC, access_pbmc), REGISTER(PPTB, access_pptb),

	REGISTER(PCAM, access_pcam), REGISTER(MCAM, access_mcam), REGISTER(QCAM, access_qcam),
	REGISTER(MCQS, access_mcqs), REGISTER(MCQI, access_mcqi),
	REGISTER(NODE_DESC, access_node_description),

	REGISTER(MNVDA, access_mnvda), REGISTER(MNVQC, access_mnvqc), REGISTER(MNVGC, access_mnvgc),
	REGISTER(MGIR, access_mgir), REGISTER(MQIS, access_mqis), REGISTER(MFRL, access_mfrl),

	REGISTER(HOST_ENDIANNESS, access_nothing), REGISTER(PMLP, access_nothing),
	REGISTER(PCAP, access_nothing), REGISTER(MPEIN, access_nothing),
};
/* clang-format on */

static const struct access_register *find(u16 id)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(registers); i++)
		if (registers[i].id == id)
			return &registers[i];
	return NULL;
}

void register_name(u16 id, bool write, char name[NAME_SIZE])
{
	const struct access_register *known = find(id);
	const char *method = write ? "write" : "read";

	if (known)
		snprintf(name, NAME_SIZE, "%s.%s", known->name, method);
	else
		snprintf(name, NAME_SIZE, "register_%#x.%s", id, method);
}

bool register_exists(const char *name)
{
	char candidate[NAME_SIZE];
	size_t i;
	int write;

	for (i = 0; i < ARRAY_SIZE(registers); i++) {
		for (write = 0; write <= 1; write++) {
			register_name(registers[i].id, write, candidate);
			if (!strcmp(candidate, name))
				return true;
		}
	}
	return false;
}

int register_access(struct card *card, u16 id, void *in, void *out, bool write)
{
	const struct access_register *known = find(id);

	if (known)
		return known->handler(card, in, out, write);
	no_model("register %#x", id);
	return MLX5_CMD_STAT_BAD_OP_ERR;
}
