// SPDX-License-Identifier: GPL-2.0-or-later
/* What NVML says of one GPU's identity, memory and clocks. */
#include "probes/gpu/nvml_calls.h"

#define TEXT_SIZE 96 /* the largest that NVML asks for */
#define CLOCK_REASONS_KEPT 0xffff

static struct text text_of(int code, char text[TEXT_SIZE])
{
	struct text fact = { .is = nvml_fact(code) };

	text[TEXT_SIZE - 1] = '\0';
	if (!code && *text)
		set_text(fact, text);
	else if (!code)
		set_absent(fact);
	return fact;
}

static void read_identity(const struct nvml_gpu *gpu)
{
	char serial[TEXT_SIZE] = "", uuid[TEXT_SIZE] = "", vbios[TEXT_SIZE] = "";
	unsigned int module = 0, mode = 0, mig = 0, next_mig = 0;
	struct function *facts = gpu->facts;
	int code;

	facts->gpu_serial = text_of(nvml_ask(gpu, GetSerial, serial, TEXT_SIZE), serial);
	facts->gpu_uuid = text_of(nvml_ask(gpu, GetUUID, uuid, TEXT_SIZE), uuid);
	facts->vbios = text_of(nvml_ask(gpu, GetVbiosVersion, vbios, TEXT_SIZE), vbios);
	code = nvml_ask(gpu, GetModuleId, &module);
	facts->gpu_module = nvml_number(code, module);
	/* Every card is module 0. */
	if (known(facts->gpu_module) && module == 0)
		set_absent(facts->gpu_module);
	code = nvml_ask(gpu, GetVirtualizationMode, &mode);
	facts->vgpu = nvml_number(code, mode == VIRTUALIZATION_VGPU);
	code = nvml_ask(gpu, GetMigMode, &mig, &next_mig);
	facts->mig = nvml_number(code, mig != 0);
}

static struct number read_field(const struct nvml_gpu *gpu, enum field_id id)
{
	struct nvml_field field = { .id = id };

	nvml_ask_fields(gpu, &field, 1);
	return nvml_number(field.code, nvml_field_value(&field));
}

static struct number read_flag(const struct nvml_gpu *gpu, enum field_id id)
{
	struct number flag = read_field(gpu, id);

	flag.value = flag.value != 0;
	return flag;
}

static void read_rows(const struct nvml_gpu *gpu)
{
	unsigned int corrected = 0, uncorrected = 0, pending = 0, failed = 0;
	int code = nvml_ask(gpu, GetRemappedRows, &corrected, &uncorrected, &pending, &failed);

	gpu->facts->remapped_rows = nvml_number(code, (uint64_t)corrected + uncorrected);
	gpu->facts->remap_pending = nvml_number(code, pending != 0);
	gpu->facts->remap_failed = nvml_number(code, failed != 0);
	/* That call refuses a GPU with MIG instances. */
	if (absent(gpu->facts->remap_failed)) {
		gpu->facts->remap_pending = read_flag(gpu, FIELD_REMAPPED_PENDING);
		gpu->facts->remap_failed = read_flag(gpu, FIELD_REMAPPED_FAILURE);
	}
}

static void read_memory(const struct nvml_gpu *gpu)
{
	struct nvml_repair_status repair = { .version = REPAIR_STATUS_V1 };
	struct nvml_sram_status sram = { .version = SRAM_STATUS_V1 };
	struct function *facts = gpu->facts;
	unsigned long long errors = 0;
	unsigned int pending = 0;
	int code;

	code = nvml_ask(gpu, GetTotalEccErrors, ERRORS_UNCORRECTED, ERRORS_VOLATILE, &errors);
	facts->uncorrected_errors = nvml_number(code, errors);
	code = nvml_ask(gpu, GetSramEccErrorStatus, &sram);
	facts->sram_exceeded = nvml_number(code, sram.threshold_exceeded != 0);
	code = nvml_ask(gpu, GetRetiredPagesPendingStatus, &pending);
	facts->retirement_pending = nvml_number(code, pending != 0);
	code = nvml_ask(gpu, GetRepairStatus, &repair);
	facts->repair_pending = nvml_number(code, repair.channel_pending || repair.tpc_pending);
}

static void read_speed(const struct nvml_gpu *gpu)
{
	unsigned long long reasons = 0;
	unsigned int replays = 0;
	int code = nvml_ask(gpu, GetCurrentClocksEventReasons, &reasons);

	/* Its name before driver 535. */
	if (code == CODE_FUNCTION_NOT_FOUND)
		code = nvml_ask(gpu, GetCurrentClocksThrottleReasons, &reasons);
	gpu->facts->clock_reasons = nvml_number(code, reasons & CLOCK_REASONS_KEPT);
	code = nvml_ask(gpu, GetPcieReplayCounter, &replays);
	gpu->facts->pcie_replays = nvml_counter(code, replays);
}

void nvml_read_health(const struct nvml_gpu *gpu)
{
	read_identity(gpu);
	gpu->facts->recovery_action = read_field(gpu, FIELD_GET_GPU_RECOVERY_ACTION);
	read_rows(gpu);
	read_memory(gpu);
	read_speed(gpu);
}
