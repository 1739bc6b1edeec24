/* SPDX-License-Identifier: MIT */
/*
 * Stands in for amdgpu's info ioctl beneath the real libdrm, with the kernel's checks. The "node"
 * is a text file that says how to behave.
 */
#include <amdgpu_drm.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/ioctl.h>

#include "protocol/util.h"

static int answer(const struct drm_amdgpu_info *request, const void *value, size_t size)
{
	memcpy((void *)(uintptr_t)request->return_pointer, value, MIN(size, request->return_size));
	return 0;
}

static int query_sensor(const struct drm_amdgpu_info *request)
{
	static const uint32_t sensors[] = {
		[AMDGPU_INFO_SENSOR_GFX_SCLK] = 2165,    [AMDGPU_INFO_SENSOR_GFX_MCLK] = 1000,
		[AMDGPU_INFO_SENSOR_GPU_TEMP] = 36000,   [AMDGPU_INFO_SENSOR_GPU_LOAD] = 64,
		[AMDGPU_INFO_SENSOR_GPU_AVG_POWER] = 33, [AMDGPU_INFO_SENSOR_VDDGFX] = 1025,
	};
	uint32_t type = request->sensor_info.type;

	if (type >= ARRAY_LENGTH(sensors) || !sensors[type])
		return -EINVAL;
	return answer(request, &sensors[type], sizeof(sensors[type]));
}

/* The pipe is always busy, textures at every other look, and the compute front end always. */
static int read_register(const struct drm_amdgpu_info *request)
{
	static uint32_t looks;
	uint32_t bits;

	if (request->read_mmr_reg.count != 1 || request->read_mmr_reg.instance != UINT32_MAX)
		return -EINVAL;
	if (request->read_mmr_reg.dword_offset == 0x2004)
		bits = 1U << 31 | (looks++ & 1) << 14;
	else if (request->read_mmr_reg.dword_offset == 0x2002)
		bits = 1U << 29;
	else
		return -EFAULT;
	return answer(request, &bits, sizeof(bits));
}

static int query(const struct drm_amdgpu_info *request)
{
	static uint64_t evictions;
	uint64_t amount = UINT64_C(5) << 30;

	if (!request->return_size || !request->return_pointer)
		return -EINVAL;
	switch (request->query) {
	case AMDGPU_INFO_SENSOR:
		return query_sensor(request);
	case AMDGPU_INFO_READ_MMR_REG:
		return read_register(request);
	case AMDGPU_INFO_NUM_EVICTIONS:
		amount = evictions += 3;
		return answer(request, &amount, sizeof(amount));
	case AMDGPU_INFO_GTT_USAGE:
		amount = 4096;
		return answer(request, &amount, sizeof(amount));
	case AMDGPU_INFO_VRAM_USAGE:
		return answer(request, &amount, sizeof(amount));
	default:
		return -EINVAL;
	}
}

/* A faulty node fails three times, and a descriptor that has failed, marked by its offset, for
 * ever. */
static bool fails(int fd)
{
	static atomic_int failures;
	char behaviour[16] = "";

	if (pread(fd, behaviour, sizeof(behaviour) - 1, 0) < 0 || lseek(fd, 0, SEEK_CUR) > 0)
		return true;
	if (has_prefix(behaviour, "asleep"))
		abort();
	return has_prefix(behaviour, "faulty") && failures++ < 3 && lseek(fd, 1, SEEK_SET) > 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int ioctl(int fd, unsigned long number, ...)
{
	va_list arguments;

	va_start(arguments, number);

	const void *request = va_arg(arguments, void *);
	int r = number != DRM_IOCTL_AMDGPU_INFO ? -ENOTTY : fails(fd) ? -ENODEV : query(request);

	va_end(arguments);
	errno = -r;
	return r < 0 ? -1 : 0;
}
