/* SPDX-License-Identifier: MIT */
/*
 * The extensions that gpucd uses and older Vulkan headers lack. Each is skipped when the installed
 * headers declare it. Names and values are those of the Khronos registry, version 1.4.359.
 */
#pragma once

#include <vulkan/vulkan_core.h>

#ifndef VK_EXT_frame_boundary
#define VK_EXT_frame_boundary 1
#define VK_EXT_FRAME_BOUNDARY_SPEC_VERSION 1
#define VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME "VK_EXT_frame_boundary"

#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT ((VkStructureType)1000375000)
#define VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT ((VkStructureType)1000375001)

typedef VkFlags VkFrameBoundaryFlagsEXT;

typedef enum VkFrameBoundaryFlagBitsEXT {
	VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT = 0x1,
} VkFrameBoundaryFlagBitsEXT;

typedef struct VkPhysicalDeviceFrameBoundaryFeaturesEXT {
	VkStructureType sType;
	void *pNext;
	VkBool32 frameBoundary;
} VkPhysicalDeviceFrameBoundaryFeaturesEXT;

typedef struct VkFrameBoundaryEXT {
	VkStructureType sType;
	const void *pNext;
	VkFrameBoundaryFlagsEXT flags;
	uint64_t frameID;
	uint32_t imageCount;
	const VkImage *pImages;
	uint32_t bufferCount;
	const VkBuffer *pBuffers;
	uint64_t tagName;
	size_t tagSize;
	const void *pTag;
} VkFrameBoundaryEXT;

#endif

#ifndef VK_AMD_gpa_interface
#define VK_AMD_gpa_interface 1
#define VK_AMD_GPA_INTERFACE_SPEC_VERSION 1
#define VK_AMD_GPA_INTERFACE_EXTENSION_NAME "VK_AMD_gpa_interface"

#define VK_OBJECT_TYPE_GPA_SESSION_AMD ((VkObjectType)1000133000)
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GPA_FEATURES_AMD ((VkStructureType)1000133000)
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GPA_PROPERTIES_AMD ((VkStructureType)1000133001)
#define VK_STRUCTURE_TYPE_GPA_SAMPLE_BEGIN_INFO_AMD ((VkStructureType)1000133002)
#define VK_STRUCTURE_TYPE_GPA_SESSION_CREATE_INFO_AMD ((VkStructureType)1000133003)
#define VK_STRUCTURE_TYPE_GPA_DEVICE_CLOCK_MODE_INFO_AMD ((VkStructureType)1000133004)
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GPA_PROPERTIES_2_AMD ((VkStructureType)1000133005)
#define VK_STRUCTURE_TYPE_GPA_DEVICE_GET_CLOCK_INFO_AMD ((VkStructureType)1000133006)

VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkGpaSessionAMD)

typedef VkFlags VkGpaSqShaderStageFlagsAMD;
typedef VkFlags VkGpaPerfBlockPropertiesFlagsAMD;
typedef VkFlags VkPhysicalDeviceGpaPropertiesFlagsAMD;

typedef enum VkGpaSqShaderStageFlagBitsAMD {
	VK_GPA_SQ_SHADER_STAGE_PS_BIT_AMD = 0x1,
	VK_GPA_SQ_SHADER_STAGE_VS_BIT_AMD = 0x2,
	VK_GPA_SQ_SHADER_STAGE_GS_BIT_AMD = 0x4,
	VK_GPA_SQ_SHADER_STAGE_ES_BIT_AMD = 0x8,
	VK_GPA_SQ_SHADER_STAGE_HS_BIT_AMD = 0x10,
	VK_GPA_SQ_SHADER_STAGE_LS_BIT_AMD = 0x20,
	VK_GPA_SQ_SHADER_STAGE_CS_BIT_AMD = 0x40,
} VkGpaSqShaderStageFlagBitsAMD;

typedef enum VkGpaPerfBlockAMD {
	VK_GPA_PERF_BLOCK_CPF_AMD = 0,
	VK_GPA_PERF_BLOCK_IA_AMD = 1,
	VK_GPA_PERF_BLOCK_VGT_AMD = 2,
	VK_GPA_PERF_BLOCK_PA_AMD = 3,
	VK_GPA_PERF_BLOCK_SC_AMD = 4,
	VK_GPA_PERF_BLOCK_SPI_AMD = 5,
	VK_GPA_PERF_BLOCK_SQ_AMD = 6,
	VK_GPA_PERF_BLOCK_SX_AMD = 7,
	VK_GPA_PERF_BLOCK_TA_AMD = 8,
	VK_GPA_PERF_BLOCK_TD_AMD = 9,
	VK_GPA_PERF_BLOCK_TCP_AMD = 10,
	VK_GPA_PERF_BLOCK_TCC_AMD = 11,
	VK_GPA_PERF_BLOCK_TCA_AMD = 12,
	VK_GPA_PERF_BLOCK_DB_AMD = 13,
	VK_GPA_PERF_BLOCK_CB_AMD = 14,
	VK_GPA_PERF_BLOCK_GDS_AMD = 15,
	VK_GPA_PERF_BLOCK_SRBM_AMD = 16,
	VK_GPA_PERF_BLOCK_GRBM_AMD = 17,
	VK_GPA_PERF_BLOCK_GRBM_SE_AMD = 18,
	VK_GPA_PERF_BLOCK_RLC_AMD = 19,
	VK_GPA_PERF_BLOCK_DMA_AMD = 20,
	VK_GPA_PERF_BLOCK_MC_AMD = 21,
	VK_GPA_PERF_BLOCK_CPG_AMD = 22,
	VK_GPA_PERF_BLOCK_CPC_AMD = 23,
	VK_GPA_PERF_BLOCK_WD_AMD = 24,
	VK_GPA_PERF_BLOCK_TCS_AMD = 25,
	VK_GPA_PERF_BLOCK_ATC_AMD = 26,
	VK_GPA_PERF_BLOCK_ATC_L2_AMD = 27,
	VK_GPA_PERF_BLOCK_MC_VM_L2_AMD = 28,
	VK_GPA_PERF_BLOCK_EA_AMD = 29,
	VK_GPA_PERF_BLOCK_RPB_AMD = 30,
	VK_GPA_PERF_BLOCK_RMI_AMD = 31,
	VK_GPA_PERF_BLOCK_UMCCH_AMD = 32,
	VK_GPA_PERF_BLOCK_GE_AMD = 33,
	VK_GPA_PERF_BLOCK_GL1A_AMD = 34,
	VK_GPA_PERF_BLOCK_GL1C_AMD = 35,
	VK_GPA_PERF_BLOCK_GL1CG_AMD = 36,
	VK_GPA_PERF_BLOCK_GL2A_AMD = 37,
	VK_GPA_PERF_BLOCK_GL2C_AMD = 38,
	VK_GPA_PERF_BLOCK_CHA_AMD = 39,
	VK_GPA_PERF_BLOCK_CHC_AMD = 40,
	VK_GPA_PERF_BLOCK_CHCG_AMD = 41,
	VK_GPA_PERF_BLOCK_GUS_AMD = 42,
	VK_GPA_PERF_BLOCK_GCR_AMD = 43,
	VK_GPA_PERF_BLOCK_PH_AMD = 44,
	VK_GPA_PERF_BLOCK_UTCL1_AMD = 45,
	VK_GPA_PERF_BLOCK_GE1_AMD = 33,
	VK_GPA_PERF_BLOCK_GE_DIST_AMD = 46,
	VK_GPA_PERF_BLOCK_GE_SE_AMD = 47,
	VK_GPA_PERF_BLOCK_DF_MALL_AMD = 48,
	VK_GPA_PERF_BLOCK_SQ_WGP_AMD = 49,
	VK_GPA_PERF_BLOCK_PC_AMD = 50,
	VK_GPA_PERF_BLOCK_GL1XA_AMD = 51,
	VK_GPA_PERF_BLOCK_GL1XC_AMD = 52,
	VK_GPA_PERF_BLOCK_WGS_AMD = 53,
	VK_GPA_PERF_BLOCK_EACPWD_AMD = 54,
	VK_GPA_PERF_BLOCK_EASE_AMD = 55,
	VK_GPA_PERF_BLOCK_RLCUSER_AMD = 56,
	VK_GPA_PERF_BLOCK_RLCLOCAL_AMD = 56,
} VkGpaPerfBlockAMD;

typedef enum VkGpaSampleTypeAMD {
	VK_GPA_SAMPLE_TYPE_CUMULATIVE_AMD = 0,
	VK_GPA_SAMPLE_TYPE_TRACE_AMD = 1,
	VK_GPA_SAMPLE_TYPE_TIMING_AMD = 2,
} VkGpaSampleTypeAMD;

typedef enum VkGpaDeviceClockModeAMD {
	VK_GPA_DEVICE_CLOCK_MODE_DEFAULT_AMD = 0,
	VK_GPA_DEVICE_CLOCK_MODE_QUERY_AMD = 1,
	VK_GPA_DEVICE_CLOCK_MODE_PROFILING_AMD = 2,
	VK_GPA_DEVICE_CLOCK_MODE_MIN_MEMORY_AMD = 3,
	VK_GPA_DEVICE_CLOCK_MODE_MIN_ENGINE_AMD = 4,
	VK_GPA_DEVICE_CLOCK_MODE_PEAK_AMD = 5,
} VkGpaDeviceClockModeAMD;

typedef struct VkGpaPerfBlockPropertiesAMD {
	VkGpaPerfBlockAMD blockType;
	VkGpaPerfBlockPropertiesFlagsAMD flags;
	uint32_t instanceCount;
	uint32_t maxEventID;
	uint32_t maxGlobalOnlyCounters;
	uint32_t maxGlobalSharedCounters;
	uint32_t maxStreamingCounters;
} VkGpaPerfBlockPropertiesAMD;

typedef struct VkPhysicalDeviceGpaFeaturesAMD {
	VkStructureType sType;
	void *pNext;
	VkBool32 perfCounters;
	VkBool32 streamingPerfCounters;
	VkBool32 sqThreadTracing;
	VkBool32 clockModes;
} VkPhysicalDeviceGpaFeaturesAMD;

typedef struct VkPhysicalDeviceGpaPropertiesAMD {
	VkStructureType sType;
	void *pNext;
	VkPhysicalDeviceGpaPropertiesFlagsAMD flags;
	VkDeviceSize maxSqttSeBufferSize;
	uint32_t shaderEngineCount;
	uint32_t perfBlockCount;
	VkGpaPerfBlockPropertiesAMD *pPerfBlocks;
} VkPhysicalDeviceGpaPropertiesAMD;

typedef struct VkPhysicalDeviceGpaProperties2AMD {
	VkStructureType sType;
	void *pNext;
	uint32_t revisionId;
} VkPhysicalDeviceGpaProperties2AMD;

typedef struct VkGpaPerfCounterAMD {
	VkGpaPerfBlockAMD blockType;
	uint32_t blockInstance;
	uint32_t eventID;
} VkGpaPerfCounterAMD;

typedef struct VkGpaSampleBeginInfoAMD {
	VkStructureType sType;
	const void *pNext;
	VkGpaSampleTypeAMD sampleType;
	VkBool32 sampleInternalOperations;
	VkBool32 cacheFlushOnCounterCollection;
	VkBool32 sqShaderMaskEnable;
	VkGpaSqShaderStageFlagsAMD sqShaderMask;
	uint32_t perfCounterCount;
	const VkGpaPerfCounterAMD *pPerfCounters;
	uint32_t streamingPerfTraceSampleInterval;
	VkDeviceSize perfCounterDeviceMemoryLimit;
	VkBool32 sqThreadTraceEnable;
	VkBool32 sqThreadTraceSuppressInstructionTokens;
	VkDeviceSize sqThreadTraceDeviceMemoryLimit;
	VkPipelineStageFlags timingPreSample;
	VkPipelineStageFlags timingPostSample;
} VkGpaSampleBeginInfoAMD;

typedef struct VkGpaDeviceClockModeInfoAMD {
	VkStructureType sType;
	const void *pNext;
	VkGpaDeviceClockModeAMD clockMode;
	float memoryClockRatioToPeak;
	float engineClockRatioToPeak;
} VkGpaDeviceClockModeInfoAMD;

typedef struct VkGpaDeviceGetClockInfoAMD {
	VkStructureType sType;
	void *pNext;
	float memoryClockRatioToPeak;
	float engineClockRatioToPeak;
	uint32_t memoryClockFrequency;
	uint32_t engineClockFrequency;
} VkGpaDeviceGetClockInfoAMD;

typedef struct VkGpaSessionCreateInfoAMD {
	VkStructureType sType;
	const void *pNext;
	VkGpaSessionAMD secondaryCopySource;
} VkGpaSessionCreateInfoAMD;

typedef VkResult(VKAPI_PTR *PFN_vkCreateGpaSessionAMD)(VkDevice device,
						       const VkGpaSessionCreateInfoAMD *pCreateInfo,
						       const VkAllocationCallbacks *pAllocator,
						       VkGpaSessionAMD *pGpaSession);
typedef void(VKAPI_PTR *PFN_vkDestroyGpaSessionAMD)(VkDevice device, VkGpaSessionAMD gpaSession,
						    const VkAllocationCallbacks *pAllocator);
typedef VkResult(VKAPI_PTR *PFN_vkSetGpaDeviceClockModeAMD)(VkDevice device,
							    VkGpaDeviceClockModeInfoAMD *pInfo);
typedef VkResult(VKAPI_PTR *PFN_vkGetGpaDeviceClockInfoAMD)(VkDevice device,
							    VkGpaDeviceGetClockInfoAMD *pInfo);
typedef VkResult(VKAPI_PTR *PFN_vkCmdBeginGpaSessionAMD)(VkCommandBuffer commandBuffer,
							 VkGpaSessionAMD gpaSession);
typedef VkResult(VKAPI_PTR *PFN_vkCmdEndGpaSessionAMD)(VkCommandBuffer commandBuffer,
						       VkGpaSessionAMD gpaSession);
typedef VkResult(VKAPI_PTR *PFN_vkCmdBeginGpaSampleAMD)(
	VkCommandBuffer commandBuffer, VkGpaSessionAMD gpaSession,
	const VkGpaSampleBeginInfoAMD *pGpaSampleBeginInfo, uint32_t *pSampleID);
typedef void(VKAPI_PTR *PFN_vkCmdEndGpaSampleAMD)(VkCommandBuffer commandBuffer,
						  VkGpaSessionAMD gpaSession, uint32_t sampleID);
typedef VkResult(VKAPI_PTR *PFN_vkGetGpaSessionStatusAMD)(VkDevice device,
							  VkGpaSessionAMD gpaSession);
typedef VkResult(VKAPI_PTR *PFN_vkGetGpaSessionResultsAMD)(VkDevice device,
							   VkGpaSessionAMD gpaSession,
							   uint32_t sampleID, size_t *pSizeInBytes,
							   void *pData);
typedef VkResult(VKAPI_PTR *PFN_vkResetGpaSessionAMD)(VkDevice device, VkGpaSessionAMD gpaSession);
typedef void(VKAPI_PTR *PFN_vkCmdCopyGpaSessionResultsAMD)(VkCommandBuffer commandBuffer,
							   VkGpaSessionAMD gpaSession);
#endif

#ifndef VK_ARM_performance_counters_by_region
#define VK_ARM_performance_counters_by_region 1
#define VK_ARM_PERFORMANCE_COUNTERS_BY_REGION_SPEC_VERSION 1
#define VK_ARM_PERFORMANCE_COUNTERS_BY_REGION_EXTENSION_NAME "VK_ARM_performance_counters_by_region"

#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_COUNTERS_BY_REGION_FEATURES_ARM              \
	((VkStructureType)1000605000)
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_COUNTERS_BY_REGION_PROPERTIES_ARM            \
	((VkStructureType)1000605001)
#define VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_ARM ((VkStructureType)1000605002)
#define VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_ARM ((VkStructureType)1000605003)
#define VK_STRUCTURE_TYPE_RENDER_PASS_PERFORMANCE_COUNTERS_BY_REGION_BEGIN_INFO_ARM                \
	((VkStructureType)1000605004)

typedef VkFlags VkPerformanceCounterDescriptionFlagsARM;

typedef struct VkPhysicalDevicePerformanceCountersByRegionFeaturesARM {
	VkStructureType sType;
	void *pNext;
	VkBool32 performanceCountersByRegion;
} VkPhysicalDevicePerformanceCountersByRegionFeaturesARM;

typedef struct VkPhysicalDevicePerformanceCountersByRegionPropertiesARM {
	VkStructureType sType;
	void *pNext;
	uint32_t maxPerRegionPerformanceCounters;
	VkExtent2D performanceCounterRegionSize;
	uint32_t rowStrideAlignment;
	uint32_t regionAlignment;
	VkBool32 identityTransformOrder;
} VkPhysicalDevicePerformanceCountersByRegionPropertiesARM;

typedef struct VkPerformanceCounterARM {
	VkStructureType sType;
	void *pNext;
	uint32_t counterID;
} VkPerformanceCounterARM;

typedef struct VkPerformanceCounterDescriptionARM {
	VkStructureType sType;
	void *pNext;
	VkPerformanceCounterDescriptionFlagsARM flags;
	char name[VK_MAX_DESCRIPTION_SIZE];
} VkPerformanceCounterDescriptionARM;

typedef struct VkRenderPassPerformanceCountersByRegionBeginInfoARM {
	VkStructureType sType;
	void *pNext;
	uint32_t counterAddressCount;
	const VkDeviceAddress *pCounterAddresses;
	VkBool32 serializeRegions;
	uint32_t counterIndexCount;
	uint32_t *pCounterIndices;
} VkRenderPassPerformanceCountersByRegionBeginInfoARM;

typedef VkResult(VKAPI_PTR *PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceCountersByRegionARM)(
	VkPhysicalDevice physicalDevice, uint32_t queueFamilyIndex, uint32_t *pCounterCount,
	VkPerformanceCounterARM *pCounters,
	VkPerformanceCounterDescriptionARM *pCounterDescriptions);
#endif
