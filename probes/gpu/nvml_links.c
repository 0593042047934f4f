// SPDX-License-Identifier: GPL-2.0-or-later
/* What NVML says of one GPU's NVLinks, and of its place in the NVLink fabric. */
#include "probes/gpu/nvml_calls.h"

static void ask_each_link(const struct nvml_gpu *gpu, enum field_id id,
			  struct nvml_field fields[MAX_NVLINKS])
{
	for (unsigned int link = 0; link < MAX_NVLINKS; link++)
		fields[link] = (struct nvml_field){ .id = id, .scope = link };
	nvml_ask_fields(gpu, fields, MAX_NVLINKS);
}

/* Only the field tells a link that sleeps from one that is down, and older GPUs lack it. */
static int ask_link(const struct nvml_gpu *gpu, const struct nvml_field *field, unsigned int link,
		    unsigned int *ret_state)
{
	if (field->code)
		return nvml_ask(gpu, GetNvLinkState, link, ret_state);
	*ret_state = (unsigned int)nvml_field_value(field);
	return CODE_SUCCESS;
}

static void read_states(const struct nvml_gpu *gpu)
{
	struct byte_list down = { .is.state = FACT_KNOWN };
	struct number up = { .is.state = FACT_ABSENT };
	struct nvml_field fields[MAX_NVLINKS];
	int code = CODE_SUCCESS;

	ask_each_link(gpu, FIELD_NVLINK_GET_STATE, fields);
	for (unsigned int link = 0; link < MAX_NVLINKS && !unreadable(up); link++) {
		unsigned int answer = NVLINK_INACTIVE;
		struct number state;

		code = ask_link(gpu, &fields[link], link, &answer);
		state = nvml_number(code, answer != NVLINK_INACTIVE);
		if (unreadable(state))
			up = state;
		else if (known(state))
			up = number_of(up.value + state.value);
		if (is_false(state))
			down.value[down.count++] = (uint8_t)link;
	}
	/* A library that cannot be asked has not said that there are none. */
	if (absent(up) && code == CODE_FUNCTION_NOT_FOUND)
		up.is = fact_unreadable(ENOSYS);
	gpu->facts->nvlinks_down = known(up) ? down : (struct byte_list){ .is = up.is };
	gpu->facts->nvlinks_up = up;
}

static struct counter sum_over_links(const struct nvml_gpu *gpu, enum field_id id)
{
	struct nvml_field fields[MAX_NVLINKS];
	int code = CODE_NOT_SUPPORTED;
	uint64_t sum = 0;

	ask_each_link(gpu, id, fields);
	for_each_row(field, fields) {
		/* A sum that lacks a link would seem to rise at the next run. */
		if (nvml_fact(field->code).state == FACT_UNREADABLE)
			return nvml_counter(field->code, 0);
		if (field->code)
			continue;
		code = CODE_SUCCESS;
		sum += MIN(nvml_field_value(field), (uint64_t)COUNTER_MAX);
	}
	return nvml_counter(code, sum);
}

static void read_recoveries(const struct nvml_gpu *gpu)
{
	struct counter sum = sum_over_links(gpu, FIELD_NVLINK_ERROR_DL_RECOVERY);

	/* On Blackwell a recovery that works is routine. */
	if (!known(sum))
		sum = sum_over_links(gpu, FIELD_NVLINK_COUNT_LINK_RECOVERY_FAILED_EVENTS);
	gpu->facts->nvlink_recoveries = sum;
}

/* The newest form that the library knows. `version` stays 0 for the first. */
static int ask_fabric(const struct nvml_gpu *gpu, struct nvml_fabric *fabric)
{
	static const uint32_t versions[] = { FABRIC_V3, FABRIC_V2 };

	for_each_row(version, versions) {
		int code;

		*fabric = (struct nvml_fabric){ .version = *version };
		code = nvml_ask(gpu, GetGpuFabricInfoV, fabric);
		fabric->version = *version;
		if (nvml_fact(code).state != FACT_ABSENT)
			return code;
	}
	*fabric = (struct nvml_fabric){ 0 };
	return nvml_ask(gpu, GetGpuFabricInfo, &fabric->registration);
}

static void note_domain(struct function *facts, const struct nvml_registration *registration)
{
	struct str uuid = { "" };
	bool is_zero = true;

	for (size_t i = 0; i < sizeof(registration->cluster); i++) {
		bool starts_group = i == 4 || i == 6 || i == 8 || i == 10;

		str_join(&uuid, starts_group ? "-" : "", "%02x", registration->cluster[i]);
		is_zero &= !registration->cluster[i];
	}
	if (is_zero)
		return;
	set_text(facts->fabric_cluster, uuid.s);
	set_text(facts->fabric_clique, str_format("%u", registration->clique).s);
}

static void read_fabric(const struct nvml_gpu *gpu)
{
	struct function *facts = gpu->facts;
	struct nvml_fabric fabric;
	int code = ask_fabric(gpu, &fabric);

	set_absent(facts->fabric_status);
	set_absent(facts->fabric_health);
	set_absent(facts->fabric_summary);
	set_absent(facts->fabric_cluster);
	set_absent(facts->fabric_clique);
	facts->fabric_state = nvml_number(code, fabric.registration.state);
	/* Until then the rest means nothing. */
	if (facts->fabric_state.value != FABRIC_COMPLETED)
		return;
	facts->fabric_status = nvml_number(CODE_SUCCESS, (uint32_t)fabric.registration.status);
	if (fabric.version)
		facts->fabric_health = number_of(fabric.health & UINT16_MAX);
	if (fabric.version == FABRIC_V3)
		facts->fabric_summary = number_of(fabric.summary);
	if (!fabric.registration.status)
		note_domain(facts, &fabric.registration);
}

void nvml_read_links(const struct nvml_gpu *gpu)
{
	read_states(gpu);
	read_fabric(gpu);
	read_recoveries(gpu);
}
