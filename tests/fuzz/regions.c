/* SPDX-License-Identifier: MIT */
/* Lets the input play an Arm driver: its limits, its counters, a pass, and what it writes. */
#include "tests/fuzz/fuzz.h"
#include "tests/regions/stub.h"

struct script {
	uint32_t most, region_width, region_height, region_alignment, row_alignment;
	VkExtent2D area;
	uint8_t subpasses, layers, family, first, count, counter_count;
	struct {
		uint16_t id;
		uint8_t families;
		char name[29];
	} counters[8];
};

/* Whatever the layer sends, the daemon must be able to read. */
static void check_grid(void *data, const struct regions *regions)
{
	struct buffer buffer = { 0 };
	struct message message = { .type = MESSAGE_REGIONS, .regions = *regions };

	assert(message_write(&buffer, &message) == 0);
	assert(message_read(&buffer, MESSAGE_SIZE_MAX, &message) == 1);
	buffer_release(&buffer);
}

static void run_pass(struct capture *capture, const struct script *script, const uint8_t *data,
		     size_t size)
{
	struct capture_render_pass pass = { .area.extent = script->area,
					    .subpasses = script->subpasses,
					    .layers = script->layers,
					    .family = script->family };
	const VkRenderPassPerformanceCountersByRegionBeginInfoARM *info;
	struct capture_sample *sample =
		capture_check_pass(capture, &pass) ? NULL : stub_record(capture, &pass, &info);
	struct frame_sums sums = { 0 };

	if (!sample)
		return;
	for (uint32_t i = 0; info && i < info->counterAddressCount; i++) {
		uint64_t most = arm_layout_of(&stub.limits, script->area, script->most).size;
		char *grid = (char *)(uintptr_t)info->pCounterAddresses[i];

		memcpy(grid + most - MIN(size, most), data, MIN(size, most));
	}
	capture_decode(sample, check_grid, NULL);
	capture_collect(sample, 0, &sums);
	capture_recycle(sample);
	buffer_release(&sums.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct script script = { 0 };
	struct stub_counter counters[ARRAY_LENGTH(script.counters)];

	memcpy(&script, data, MIN(size, sizeof(script)));
	for (size_t i = 0; i < ARRAY_LENGTH(counters); i++) {
		script.counters[i].name[sizeof(script.counters[i].name) - 1] = '\0';
		counters[i] = (struct stub_counter){ script.counters[i].name, script.counters[i].id,
						     script.counters[i].families };
	}
	stub = (struct stub){
		.limits = stub_limits(script.most,
				      (VkExtent2D){ script.region_width, script.region_height },
				      script.region_alignment, script.row_alignment),
		.counters = counters,
		.counter_count = script.counter_count % (ARRAY_LENGTH(counters) + 1),
	};

	struct capture *capture = stub_open();

	if (!capture)
		return 0;
	stub_plan(capture, script.first, script.count);
	run_pass(capture, &script, data, size);
	capture_close(capture);
	return 0;
}
