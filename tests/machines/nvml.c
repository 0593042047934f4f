// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A stand-in for libnvidia-ml.so.1. It answers from the file that NVML_ANSWERS names, which has
 * lines of "ADDRESS KEY VALUE", with "node" for the address of the library's own. nvml.py writes
 * it. What has no line is not supported.
 *
 * A line whose key is a call's name makes that call return a code, or "hang", "crash" or "nap".
 * Each call is logged in the file of that name with ".calls" added.
 *
 * -DDRIVER=470 leaves out the calls that such a driver lacks.
 */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "probes/gpu/nvml_abi.h"

#define INVALID_ARGUMENT 2
#define NOT_SUPPORTED 3
#define NOT_FOUND 6
#define WRONG_VERSION 25
#define NAP_MICROSECONDS 1000000

static struct line {
	char owner[32], key[64], value[256];
} lines[1024];
static size_t line_count;
static FILE *calls;

static struct line *find(const char *owner, const char *key)
{
	for (struct line *line = lines; line < lines + line_count; line++)
		if (!strcmp(line->owner, owner) && !strcmp(line->key, key))
			return line;
	return NULL;
}

static unsigned long long number(const char *owner, const char *key)
{
	return find(owner, key) ? strtoull(find(owner, key)->value, NULL, 0) : 0;
}

/* What the call returns, if it does. `key` is the line without which it is not supported. */
static int begin(const char *owner, const char *call, const char *key)
{
	const struct line *fate = find(owner, call);

	fprintf(calls, "%s %s\n", owner, call);
	fflush(calls);
	if (fate && !strcmp(fate->value, "hang"))
		pause();
	if (fate && !strcmp(fate->value, "crash"))
		raise(SIGBUS);
	if (fate && !strcmp(fate->value, "nap"))
		usleep(NAP_MICROSECONDS);
	if (number(owner, call))
		return (int)number(owner, call);
	return key && !find(owner, key) ? NOT_SUPPORTED : 0;
}

#define BEGIN(key) begin(gpu, __func__ + strlen("nvmlDevice"), key)
#define ANSWER(key, place) (*(place) = number(gpu, key), BEGIN(key))
#define ANSWER_TEXT(key) \
	(snprintf(text, size, "%s", find(gpu, key) ? find(gpu, key)->value : ""), BEGIN(key))

int nvmlInit_v2(void)
{
	FILE *answers = fopen(getenv("NVML_ANSWERS"), "r");
	struct line *line = lines;
	char path[4096];

	while (fscanf(answers, "%31s %63s %255[^\n]", line->owner, line->key, line->value) == 3)
		line++;
	line_count = line - lines;
	fclose(answers);
	snprintf(path, sizeof(path), "%s.calls", getenv("NVML_ANSWERS"));
	calls = fopen(path, "a");
	/* NVIDIA's stub library does this too. */
	puts("This line must not get into a report.");
	fflush(stdout);
	signal(SIGBUS, SIG_DFL);
	/* Returns only once another process reads that pipe. */
	if (find("node", "pipe"))
		fclose(fopen(find("node", "pipe")->value, "w"));
	/* Sleeps wherever a read of that file does. */
	if (find("node", "file"))
		fgetc(fopen(find("node", "file")->value, "r"));
	return begin("node", "Init", NULL);
}

int nvmlInitWithFlags(unsigned int flags)
{
	return nvmlInit_v2();
}

int nvmlShutdown(void)
{
	return begin("node", "Shutdown", NULL);
}

#if DRIVER >= 400
int nvmlDeviceGetHandleByPciBusId_v2(const char *gpu, void **handle)
{
	if (!find(gpu, "uuid"))
		return NOT_FOUND;
	*handle = find(gpu, "uuid")->owner;
	return BEGIN(NULL);
}
#endif

int nvmlDeviceGetSerial(void *gpu, char *text, unsigned int size)
{
	return ANSWER_TEXT("serial");
}

int nvmlDeviceGetUUID(void *gpu, char *text, unsigned int size)
{
	return ANSWER_TEXT("uuid");
}

int nvmlDeviceGetVbiosVersion(void *gpu, char *text, unsigned int size)
{
	return ANSWER_TEXT("vbios");
}

int nvmlDeviceGetVirtualizationMode(void *gpu, unsigned int *mode)
{
	return ANSWER("virtualization", mode);
}

int nvmlDeviceGetMigMode(void *gpu, unsigned int *current, unsigned int *pending)
{
	*pending = 0;
	return ANSWER("mig", current);
}

int nvmlDeviceGetTotalEccErrors(void *gpu, unsigned int type, unsigned int span,
				unsigned long long *count)
{
	if (type != 1)
		return ANSWER("corrected", count);
	return ANSWER(span ? "uncorrected_ever" : "uncorrected", count);
}

int nvmlDeviceGetRemappedRows(void *gpu, unsigned int *corrected, unsigned int *uncorrected,
			      unsigned int *pending, unsigned int *failed)
{
	*corrected = 0;
	*pending = number(gpu, "remap_pending");
	*failed = number(gpu, "remap_failed");
	return ANSWER("rows", uncorrected);
}

int nvmlDeviceGetRetiredPagesPendingStatus(void *gpu, unsigned int *pending)
{
	return ANSWER("retirement_pending", pending);
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *gpu, unsigned long long *reasons)
{
	return ANSWER("clocks", reasons);
}

int nvmlDeviceGetPcieReplayCounter(void *gpu, unsigned int *count)
{
	return ANSWER("replays", count);
}

/* "links" has a digit for each: 0 down, 1 active, 2 asleep. Returns -1 past the last. */
static int link_state(void *gpu, unsigned int link)
{
	const struct line *links = find(gpu, "links");

	return links && link < strlen(links->value) ? links->value[link] - '0' : -1;
}

int nvmlDeviceGetNvLinkState(void *gpu, unsigned int link, unsigned int *active)
{
	*active = link_state(gpu, link) == 1;
	return BEGIN("links") ?: link_state(gpu, link) < 0 ? INVALID_ARGUMENT : 0;
}

/* A counter of links gives its whole count on the first. */
static void fill_field(void *gpu, struct nvml_field *field)
{
	bool of_link = field->id != 230, is_narrow = field->id == 230 || field->id == 165;
	unsigned long long value;
	char key[32];

	snprintf(key, sizeof(key), "field%u", field->id);
	field->code = find(gpu, key) ? 0 : NOT_SUPPORTED;
	if (of_link && link_state(gpu, field->scope) < 0)
		field->code = INVALID_ARGUMENT;
	value = field->scope ? 0 : number(gpu, key);
	if (field->id == 165)
		value = link_state(gpu, field->scope);
	memset(&field->value, 0xee, sizeof(field->value));
	field->type = is_narrow ? VALUE_UNSIGNED_INT : VALUE_UNSIGNED_LONG_LONG;
	if (is_narrow)
		field->value.u32 = value;
	else
		field->value.i64 = (int64_t)value;
}

int nvmlDeviceGetFieldValues(void *gpu, int count, struct nvml_field *fields)
{
	for (int i = 0; i < count; i++)
		fill_field(gpu, &fields[i]);
	return BEGIN(NULL);
}

#if DRIVER >= 535
int nvmlDeviceGetModuleId(void *gpu, unsigned int *id)
{
	return ANSWER("module", id);
}

int nvmlDeviceGetCurrentClocksEventReasons(void *gpu, unsigned long long *reasons)
{
	return ANSWER("clocks", reasons);
}

int nvmlDeviceGetSramEccErrorStatus(void *gpu, struct nvml_sram_status *status)
{
	if (status->version != 0x01000068)
		return WRONG_VERSION;
	return ANSWER("sram_exceeded", &status->threshold_exceeded);
}

int nvmlDeviceGetGpuFabricInfo(void *gpu, struct nvml_registration *registration)
{
	memset(registration->cluster, (int)number(gpu, "cluster"), sizeof(registration->cluster));
	registration->status = (int32_t)number(gpu, "status");
	registration->clique = number(gpu, "clique");
	return ANSWER("state", &registration->state);
}
#endif

#if DRIVER >= 550
int nvmlDeviceGetGpuFabricInfoV(void *gpu, struct nvml_fabric *fabric)
{
	if (fabric->version == 0x03000028 && DRIVER >= 580)
		fabric->summary = number(gpu, "summary");
	else if (fabric->version != 0x02000024)
		return WRONG_VERSION;
	fabric->health = number(gpu, "mask");
	return nvmlDeviceGetGpuFabricInfo(gpu, &fabric->registration);
}
#endif

#if DRIVER >= 580
int nvmlDeviceGetRepairStatus(void *gpu, struct nvml_repair_status *status)
{
	if (status->version != 0x0100000c)
		return WRONG_VERSION;
	status->channel_pending = number(gpu, "channel_repair");
	return ANSWER("tpc_repair", &status->tpc_pending);
}
#endif
