/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The part of NVML's binary interface that railhead uses, so that it builds without NVIDIA's
 * header, which is not free. tests/integration/test_nvml_abi.py compares the two.
 */
#pragma once

#include <stdint.h>

#define NVML_LIBRARY "libnvidia-ml.so.1"

/* Ids above 250 have changed their meaning between drivers. */
enum field_id {
	FIELD_REMAPPED_PENDING = 144,
	FIELD_REMAPPED_FAILURE = 145,
	FIELD_NVLINK_ERROR_DL_RECOVERY = 162,
	FIELD_NVLINK_GET_STATE = 165,
	FIELD_NVLINK_COUNT_LINK_RECOVERY_FAILED_EVENTS = 214,
	FIELD_GET_GPU_RECOVERY_ACTION = 230,
};

enum value_type {
	VALUE_UNSIGNED_INT = 1,
	VALUE_UNSIGNED_LONG = 2,
	VALUE_UNSIGNED_LONG_LONG = 3,
	VALUE_SIGNED_LONG_LONG = 4,
	VALUE_SIGNED_INT = 5,
	VALUE_UNSIGNED_SHORT = 6,
};

#define NVLINK_INACTIVE 0
#define ERRORS_UNCORRECTED 1
#define ERRORS_VOLATILE 0
#define VIRTUALIZATION_VGPU 2

struct nvml_field {
	uint32_t id, scope;
	int64_t timestamp, latency;
	int32_t type, code;
	union {
		uint16_t u16;
		uint32_t u32;
		int32_t i32;
		unsigned long ulong;
		int64_t i64;
	} value;
};

/* A struct that has versions starts with its size and its version. */
#define STRUCT_VERSION(size, version) ((uint32_t)(size) | (version) << 24)

struct nvml_sram_status {
	uint32_t version;
	uint64_t counts[11];
	uint32_t threshold_exceeded;
};
#define SRAM_STATUS_V1 STRUCT_VERSION(sizeof(struct nvml_sram_status), 1)

struct nvml_repair_status {
	uint32_t version, channel_pending, tpc_pending;
};
#define REPAIR_STATUS_V1 STRUCT_VERSION(sizeof(struct nvml_repair_status), 1)

/* All that drivers before 550 give. */
struct nvml_registration {
	uint8_t cluster[16];
	int32_t status;
	uint32_t clique;
	uint8_t state;
};

struct nvml_fabric {
	uint32_t version;
	struct nvml_registration registration;
	uint32_t health;
	uint8_t summary; /* from version 3 */
};
#define FABRIC_V2 STRUCT_VERSION(__builtin_offsetof(struct nvml_fabric, summary), 2)
#define FABRIC_V3 STRUCT_VERSION(sizeof(struct nvml_fabric), 3)

/* Each is named "nvmlDevice" and this, takes a GPU's handle first, and returns a code. */
/* clang-format off */
#define NVML_GPU_CALLS(CALL) \
	CALL(GetSerial, char *text, unsigned int size) \
	CALL(GetUUID, char *text, unsigned int size) \
	CALL(GetVbiosVersion, char *text, unsigned int size) \
	CALL(GetModuleId, unsigned int *id) \
	CALL(GetVirtualizationMode, unsigned int *mode) \
	CALL(GetMigMode, unsigned int *current, unsigned int *pending) \
	CALL(GetFieldValues, int count, struct nvml_field *fields) \
	CALL(GetTotalEccErrors, unsigned int type, unsigned int span, unsigned long long *count) \
	CALL(GetRemappedRows, unsigned int *corrected, unsigned int *uncorrected, \
	     unsigned int *pending, unsigned int *failed) \
	CALL(GetRetiredPagesPendingStatus, unsigned int *pending) \
	CALL(GetSramEccErrorStatus, struct nvml_sram_status *status) \
	CALL(GetRepairStatus, struct nvml_repair_status *status) \
	CALL(GetCurrentClocksEventReasons, unsigned long long *reasons) \
	CALL(GetCurrentClocksThrottleReasons, unsigned long long *reasons) \
	CALL(GetPcieReplayCounter, unsigned int *count) \
	CALL(GetNvLinkState, unsigned int link, unsigned int *active) \
	CALL(GetGpuFabricInfo, struct nvml_registration *registration) \
	CALL(GetGpuFabricInfoV, struct nvml_fabric *fabric)
/* clang-format on */
