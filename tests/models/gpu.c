/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "protocol/util.h"
#include "tests/models/choice.h"
#include "tests/models/gpu.h"

struct gpu *gpu;

/* Holds no claim, so it sees everyone's. */
static int observer = -1;
static uint64_t ticket;

int gpu_open(void)
{
	const char *path = getenv(MODEL_GPU_VARIABLE);
	int fd = open(path ? path : "", O_RDWR | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int gpu_map(void)
{
	if (gpu)
		return 0;

	autoclose int fd = gpu_open();

	if (fd < 0)
		return fd;

	void *mapped = mmap(NULL, sizeof(*gpu), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (mapped == MAP_FAILED)
		return -errno;
	gpu = mapped;
	observer = take_fd(&fd);
	return 0;
}

static struct flock byte_lock(enum claim claim, short type)
{
	return (struct flock){ .l_type = type, .l_start = claim, .l_len = 1 };
}

bool gpu_claim(int fd, enum claim claim)
{
	struct flock lock = byte_lock(claim, claim == CLAIM_CLOCK ? F_WRLCK : F_RDLCK);

	return fcntl(fd, F_OFD_SETLK, &lock) == 0;
}

void gpu_unclaim(int fd, enum claim claim)
{
	struct flock lock = byte_lock(claim, F_UNLCK);

	fcntl(fd, F_OFD_SETLK, &lock);
}

bool gpu_is_claimed(enum claim claim)
{
	struct flock lock = byte_lock(claim, F_WRLCK);

	return fcntl(observer, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

VkGpaDeviceClockModeAMD gpu_clock_mode(void)
{
	return gpu_is_claimed(CLAIM_CLOCK) ? gpu->clock_mode : VK_GPA_DEVICE_CLOCK_MODE_DEFAULT_AMD;
}

/* Tests stop and kill processes, which must not stop the GPU: the lock holds the time at which it
 * was taken, and an old one is taken over. */
void gpu_lock(void)
{
	for (;; usleep(50)) {
		uint64_t taken = gpu->lock;

		ticket = now_ns();
		if ((!taken || ticket - taken > 2 * NS_PER_S) &&
		    atomic_compare_exchange_strong(&gpu->lock, &taken, ticket))
			return;
	}
}

void gpu_unlock(void)
{
	atomic_compare_exchange_strong(&gpu->lock, &ticket, 0);
}
