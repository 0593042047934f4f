// SPDX-License-Identifier: GPL-2.0-or-later
/* Compiles only if our declarations agree with NVIDIA's nvml.h. */
#include <nvml.h>
#include <stddef.h>

#include "probes/facts/gpu.h"
#include "probes/gpu/nvml_abi.h"

#define SAME(ours, theirs) _Static_assert((long long)(ours) == (long long)(theirs), #ours)
#define SIZE_OF(type, member) sizeof(((type *)NULL)->member)
#define SAME_MEMBER(ours, member, theirs, name)                      \
	SAME(offsetof(struct ours, member), offsetof(theirs, name)); \
	SAME(SIZE_OF(struct ours, member), SIZE_OF(theirs, name))

SAME(sizeof(struct nvml_field), sizeof(nvmlFieldValue_t));
SAME_MEMBER(nvml_field, id, nvmlFieldValue_t, fieldId);
SAME_MEMBER(nvml_field, scope, nvmlFieldValue_t, scopeId);
SAME_MEMBER(nvml_field, type, nvmlFieldValue_t, valueType);
SAME_MEMBER(nvml_field, code, nvmlFieldValue_t, nvmlReturn);
SAME_MEMBER(nvml_field, value, nvmlFieldValue_t, value);

SAME(SRAM_STATUS_V1, nvmlEccSramErrorStatus_v1);
SAME_MEMBER(nvml_sram_status, threshold_exceeded, nvmlEccSramErrorStatus_v1_t, bThresholdExceeded);

SAME(REPAIR_STATUS_V1, nvmlRepairStatus_v1);
SAME_MEMBER(nvml_repair_status, channel_pending, nvmlRepairStatus_v1_t, bChannelRepairPending);
SAME_MEMBER(nvml_repair_status, tpc_pending, nvmlRepairStatus_v1_t, bTpcRepairPending);

SAME(sizeof(struct nvml_registration), sizeof(nvmlGpuFabricInfo_t));
SAME_MEMBER(nvml_registration, cluster, nvmlGpuFabricInfo_t, clusterUuid);
SAME_MEMBER(nvml_registration, status, nvmlGpuFabricInfo_t, status);
SAME_MEMBER(nvml_registration, clique, nvmlGpuFabricInfo_t, cliqueId);
SAME_MEMBER(nvml_registration, state, nvmlGpuFabricInfo_t, state);

#define SAME_FABRIC(theirs)                                                  \
	SAME_MEMBER(nvml_fabric, registration.cluster, theirs, clusterUuid); \
	SAME_MEMBER(nvml_fabric, registration.status, theirs, status);       \
	SAME_MEMBER(nvml_fabric, registration.clique, theirs, cliqueId);     \
	SAME_MEMBER(nvml_fabric, registration.state, theirs, state);         \
	SAME_MEMBER(nvml_fabric, health, theirs, healthMask)
SAME(FABRIC_V2, nvmlGpuFabricInfo_v2);
SAME(FABRIC_V3, nvmlGpuFabricInfo_v3);
SAME_FABRIC(nvmlGpuFabricInfo_v2_t);
SAME_FABRIC(nvmlGpuFabricInfo_v3_t);
SAME_MEMBER(nvml_fabric, summary, nvmlGpuFabricInfo_v3_t, healthSummary);

SAME(NVLINK_INACTIVE, NVML_NVLINK_STATE_INACTIVE);
SAME(NVLINK_INACTIVE, NVML_FEATURE_DISABLED);
SAME(ERRORS_UNCORRECTED, NVML_MEMORY_ERROR_TYPE_UNCORRECTED);
SAME(ERRORS_VOLATILE, NVML_VOLATILE_ECC);
SAME(VIRTUALIZATION_VGPU, NVML_GPU_VIRTUALIZATION_MODE_VGPU);
SAME(SLOWDOWN_THERMAL, nvmlClocksThrottleReasonHwThermalSlowdown);
SAME(SLOWDOWN_POWER_BRAKE, nvmlClocksThrottleReasonHwPowerBrakeSlowdown);
SAME(HEALTH_TRUE, NVML_GPU_FABRIC_HEALTH_MASK_DEGRADED_BW_TRUE);
SAME(HEALTH_TRUE, NVML_GPU_FABRIC_HEALTH_MASK_ROUTE_RECOVERY_TRUE);
SAME(HEALTH_TRUE, NVML_GPU_FABRIC_HEALTH_MASK_ROUTE_UNHEALTHY_TRUE);
SAME(HEALTH_TRUE, NVML_GPU_FABRIC_HEALTH_MASK_ACCESS_TIMEOUT_RECOVERY_TRUE);
SAME(HEALTH_CONFIGURATION_GOOD, NVML_GPU_FABRIC_HEALTH_MASK_INCORRECT_CONFIGURATION_NONE);
_Static_assert(MAX_NVLINKS >= NVML_NVLINK_MAX_LINKS, "MAX_NVLINKS");

/* test_nvml_abi.py adds a line for each member of our enums. */
#define NVML_ERROR_SUCCESS NVML_SUCCESS
