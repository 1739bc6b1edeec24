/* SPDX-License-Identifier: MIT */
/* Per-frame counters through VK_AMD_gpa_interface: one cumulative sample a command buffer. */
#include <errno.h>

#include "counters/amd/session.h"
#include "counters/backend.h"
#include "protocol/util.h"

/* The driver gives each session 4 MiB of video memory, and as much of the system's. */
#define SESSIONS_MAX 64

struct amd {
	struct amd_bank bank;
	struct amd_driver driver;
	bool pinned;
	struct buffer counts;
	uint32_t pass_count;
	struct amd_session sessions[SESSIONS_MAX];
};

static void amd_close(void *backend)
{
	struct amd *amd = backend;

	amd_bank_release(&amd->bank);
	buffer_release(&amd->counts);
	free(amd);
}

static void *amd_open(const struct capture_gpu *gpu, struct capture *capture)
{
	struct amd_chip chip;

	if (amd_chip_discover(gpu, &chip) < 0 || !chip.features.perfCounters)
		return NULL;
	chip.features.streamingPerfCounters = VK_FALSE;

	struct amd *amd = calloc(1, sizeof(*amd));

	if (!amd)
		return NULL;
	if (amd_bank_open(&amd->bank, &chip, GPUC_SCOPE_FRAME, &capture->offer) < 0) {
		amd_close(amd);
		return NULL;
	}
	capture->resolves = AMD_RAW_PREFIX;
	capture->needs.features = (VkBaseOutStructure *)&amd->bank.chip.features;
	return amd;
}

static int amd_attach(void *backend, VkDevice device, PFN_vkGetDeviceProcAddr get_proc)
{
	struct amd *amd = backend;

	return amd_driver_load(&amd->driver, device, get_proc);
}

static int amd_resolve(void *backend, const char *name, char why[TEXT_SIZE])
{
	struct amd *amd = backend;

	return amd_bank_resolve(&amd->bank, name, why);
}

static void amd_discard(void *backend, struct capture_pass *pass)
{
	struct amd *amd = backend;

	amd_pass_release(pass->data);
	free(pass->data);

	/* Samples keep their passes, so no session is in use once the last has gone. */
	if (--amd->pass_count == 0)
		for (size_t i = 0; i < SESSIONS_MAX; i++)
			amd_session_destroy(&amd->driver, &amd->sessions[i]);
}

static int amd_prepare(void *backend, struct capture_pass *pass)
{
	struct amd *amd = backend;

	pass->data = malloc(sizeof(struct amd_pass));
	if (!pass->data)
		return -ENOMEM;
	amd->pass_count++;

	int r = amd_pass_build(pass->data, &amd->bank, pass->counters, pass->count, false);

	if (r < 0)
		amd_discard(backend, pass);
	return r;
}

static int amd_acquire(void *backend)
{
	struct amd *amd = backend;
	int r = amd_pin_clocks(&amd->driver, &amd->bank.chip);

	amd->pinned = r > 0;
	return r;
}

static void amd_release(void *backend)
{
	struct amd *amd = backend;

	if (amd->pinned)
		amd_unpin_clocks(&amd->driver);
}

static int amd_begin(const struct capture_sample *sample)
{
	struct amd *amd = sample->backend;

	return amd_session_begin(
		&amd->driver, &amd->sessions[sample->slot], sample->commands,
		&(struct amd_sampling){ .pass = sample->pass->data, .timed = true });
}

static void amd_end(const struct capture_sample *sample, bool abandoned)
{
	struct amd *amd = sample->backend;

	amd_session_end(&amd->driver, &amd->sessions[sample->slot], sample->commands);
}

static int amd_read(const struct capture_sample *sample, struct value *values, uint64_t *time_ns)
{
	struct amd *amd = sample->backend;
	const struct amd_session *session = &amd->sessions[sample->slot];
	uint64_t ticks;
	int r = amd_session_read_counts(&amd->driver, session, sample->pass->data, &amd->counts);

	if (r >= 0)
		r = amd_session_read_ticks(&amd->driver, session, &ticks);
	if (r < 0)
		return r;
	*time_ns = ticks * amd->bank.chip.tick_ns;
	amd_pass_read(sample->pass->data, buffer_data(&amd->counts), *time_ns, values);
	for (uint32_t i = 0; i < sample->pass->count; i++)
		values[i].flags |= GPUC_VALUE_DEVICE_WIDE;
	return 0;
}

static void amd_recycle(const struct capture_sample *sample)
{
	struct amd *amd = sample->backend;

	amd_session_reset(&amd->driver, &amd->sessions[sample->slot]);
}

const struct capture_backend amd_backend = {
	.extension = VK_AMD_GPA_INTERFACE_EXTENSION_NAME,
	.samples_max = SESSIONS_MAX,
	.spans_secondaries = true,
	.releases_early = true,
	.open = amd_open,
	.attach = amd_attach,
	.close = amd_close,
	.resolve = amd_resolve,
	.prepare = amd_prepare,
	.discard = amd_discard,
	.acquire = amd_acquire,
	.release = amd_release,
	.begin = amd_begin,
	.end = amd_end,
	.read = amd_read,
	.recycle = amd_recycle,
};
