/* SPDX-License-Identifier: MIT */
/* What the GPA models count, when they are used by the rules. */
#include "tests/models/scenario-gpa.h"

#define COPIED ((VkDeviceSize)1000 * 32)

VkGpaSessionAMD session;
VkCommandBuffer commands;
uint32_t sample;

void open_gpa(bool with_features)
{
	VkPhysicalDeviceGpaFeaturesAMD features = {
		VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GPA_FEATURES_AMD,
		NULL,
		VK_TRUE,
		VK_TRUE,
		VK_FALSE,
		VK_TRUE
	};

	open_device(VK_AMD_GPA_INTERFACE_EXTENSION_NAME, with_features ? &features : NULL);
}

VkGpaSessionAMD create_session(VkGpaSessionAMD source)
{
	VkGpaSessionCreateInfoAMD info = { VK_STRUCTURE_TYPE_GPA_SESSION_CREATE_INFO_AMD, NULL,
					   source };
	VkGpaSessionAMD created;

	OK(CALL(CreateGpaSessionAMD)(device, &info, NULL, &created));
	return created;
}

void begin_session(void)
{
	if (!device)
		open_gpa(true);
	session = create_session(VK_NULL_HANDLE);
	commands = PRIMARY();
	OK(CALL(CmdBeginGpaSessionAMD)(commands, session));
}

VkResult set_clock(VkGpaDeviceClockModeAMD mode)
{
	VkGpaDeviceClockModeInfoAMD info = {
		.sType = VK_STRUCTURE_TYPE_GPA_DEVICE_CLOCK_MODE_INFO_AMD, .clockMode = mode
	};

	return CALL(SetGpaDeviceClockModeAMD)(device, &info);
}

VkGpaSampleBeginInfoAMD cumulative(const VkGpaPerfCounterAMD *counters, uint32_t count)
{
	return (VkGpaSampleBeginInfoAMD){ .sType = VK_STRUCTURE_TYPE_GPA_SAMPLE_BEGIN_INFO_AMD,
					  .sampleInternalOperations = VK_TRUE,
					  .perfCounterCount = count,
					  .pPerfCounters = counters };
}

VkGpaSampleBeginInfoAMD trace(const VkGpaPerfCounterAMD *counter, uint32_t interval, uint64_t ring)
{
	VkGpaSampleBeginInfoAMD info = cumulative(counter, 1);

	info.sampleType = VK_GPA_SAMPLE_TYPE_TRACE_AMD;
	info.streamingPerfTraceSampleInterval = interval;
	info.perfCounterDeviceMemoryLimit = ring;
	return info;
}

VkResult begin_sample(VkGpaSampleBeginInfoAMD info)
{
	return CALL(CmdBeginGpaSampleAMD)(commands, session, &info, &sample);
}

void end_session(void)
{
	CALL(CmdEndGpaSampleAMD)(commands, session, sample);
	OK(CALL(CmdEndGpaSessionAMD)(commands, session));
}

size_t read_sample(void *data, size_t size)
{
	end_session();
	finish(commands);
	OK(CALL(GetGpaSessionStatusAMD)(device, session));
	OK(CALL(GetGpaSessionResultsAMD)(device, session, sample, &size, data));
	return size;
}

static void begin_profiling(void)
{
	begin_session();
	OK(set_clock(VK_GPA_DEVICE_CLOCK_MODE_PROFILING_AMD));
}

static void split(void)
{
	finish(commands);
	commands = PRIMARY();
}

static uint32_t count_instances(VkGpaPerfBlockAMD block)
{
	VkGpaPerfBlockPropertiesAMD blocks[64];
	VkPhysicalDeviceGpaPropertiesAMD gpa = {
		.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GPA_PROPERTIES_AMD,
		.perfBlockCount = ARRAY_LENGTH(blocks),
		.pPerfBlocks = blocks
	};
	VkPhysicalDeviceProperties2 all = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
					    .pNext = &gpa };

	vkGetPhysicalDeviceProperties2(physical, &all);
	for (uint32_t i = 0; i < gpa.perfBlockCount; i++)
		if (blocks[i].blockType == block)
			return blocks[i].instanceCount;
	return 0;
}

/* The sum over all instances, in a sample of its own. */
static uint64_t measure(VkGpaPerfCounterAMD event, void (*work)(void), VkFlags stages)
{
	VkGpaPerfCounterAMD counters[96];
	uint64_t values[96], sum = 0;
	VkGpaSampleBeginInfoAMD info = cumulative(counters, count_instances(event.blockType));

	for (; event.blockInstance < info.perfCounterCount; event.blockInstance++)
		counters[event.blockInstance] = event;
	info.sqShaderMaskEnable = stages != 0;
	info.sqShaderMask = stages;
	begin_profiling();
	OK(begin_sample(info));
	work();
	CHECK(read_sample(values, sizeof(values)) == info.perfCounterCount * sizeof(*values));
	for (uint32_t i = 0; i < info.perfCounterCount; i++)
		sum += values[i];
	return sum;
}

static void copy_here(void)
{
	copy_bytes(commands, COPIED);
}

static uint64_t l2(uint32_t event, void (*work)(void))
{
	return measure(EVENT(GL2C, 0, event), work, 0);
}

static void expect_copy(void (*work)(void))
{
	CHECK(32 * l2(99, work) + 64 * l2(100, work) + 96 * l2(101, work) + 128 * l2(102, work) ==
	      COPIED);
	CHECK(32 * (l2(83, work) + l2(85, work)) == COPIED);
}

static void counts_a_copy(void)
{
	expect_copy(copy_here);
}

static void counts_a_copy_on_gfx12(void)
{
	static const uint64_t sizes[] = { 32, 64, 128, 256, 128, 256 };
	uint64_t read = 0, written = 0;

	for (uint32_t i = 0; i < ARRAY_LENGTH(sizes); i++) {
		read += sizes[i] * l2(146 + i, copy_here);
		written += sizes[i] * l2(113 + i, copy_here);
	}
	CHECK(read == COPIED && written == COPIED);
}

static void just_copies(void)
{
	open_device(NULL, NULL);
	CHECK(!CALL(CreateGpaSessionAMD));
	commands = PRIMARY();
	copy_here();
	finish(commands);
}

static void copy_elsewhere(void)
{
	split();
	run_elsewhere("just_copies");
}

static void counts_other_processes(void)
{
	CHECK(32 * measure(EVENT(EA, 0, 55), copy_elsewhere, 0) == 2 * COPIED);
}

static void dispatch_here(void)
{
	dispatch(commands, 7);
}

static void counts_waves_by_stage(void)
{
	CHECK(measure(EVENT(SQ, 0, 20), dispatch_here, 0) == 7);
	CHECK(measure(EVENT(SQ, 0, 20), dispatch_here, VK_GPA_SQ_SHADER_STAGE_CS_BIT_AMD) == 7);
	CHECK(measure(EVENT(SQ, 0, 20), dispatch_here, VK_GPA_SQ_SHADER_STAGE_PS_BIT_AMD) == 0);
}

static uint64_t read_one(void)
{
	uint64_t value;

	CHECK(read_sample(&value, sizeof(value)) == sizeof(value));
	return value;
}

static void can_leave_out_blits(void)
{
	VkGpaSampleBeginInfoAMD info = CUMULATIVE(EVENT(EA, 0, 55));

	info.sampleInternalOperations = VK_FALSE;
	begin_profiling();
	OK(begin_sample(info));
	copy_here();
	CHECK(read_one() == 0);
}

static uint64_t cycles_without_clock_mode(void)
{
	begin_session();
	OK(begin_sample(CUMULATIVE(CYCLES)));
	return read_one();
}

static void needs_the_clock_mode(void)
{
	CHECK(cycles_without_clock_mode() == 0);
}

static void needs_no_clock_mode(void)
{
	CHECK(cycles_without_clock_mode() > 0);
}

static void is_refused_the_clock(void)
{
	open_gpa(true);
	CHECK(set_clock(VK_GPA_DEVICE_CLOCK_MODE_PEAK_AMD) == VK_ERROR_UNKNOWN);
	CHECK(set_clock(VK_GPA_DEVICE_CLOCK_MODE_DEFAULT_AMD) == VK_ERROR_UNKNOWN);
}

static void holds_the_clock(void)
{
	char byte;

	begin_profiling();
	CHECK(read(STDIN_FILENO, &byte, 1) >= 0);
}

static void has_one_clock_owner(void)
{
	run_elsewhere("holds_the_clock");
	begin_profiling();
	run_elsewhere("is_refused_the_clock");
	OK(set_clock(VK_GPA_DEVICE_CLOCK_MODE_DEFAULT_AMD));
	run_elsewhere("holds_the_clock");
}

static void overflows_32_bits(void)
{
	uint64_t values[2];

	begin_profiling();
	OK(begin_sample(CUMULATIVE(CYCLES, EVENT(SQ_WGP, 0, 103))));
	split();
	usleep(600 * 1000);
	read_sample(values, sizeof(values));
	CHECK(4 * values[0] > UINT32_MAX && values[1] == (uint32_t)(4 * values[0]));
}

static void just_samples(void)
{
	cycles_without_clock_mode();
}

static void is_clobbered(void)
{
	begin_profiling();
	OK(begin_sample(CUMULATIVE(CYCLES)));
	split();
	run_elsewhere("just_samples");
	CHECK(read_one() == 0);
}

static void dies_while_sampling(void)
{
	begin_session();
	OK(begin_sample(CUMULATIVE(CYCLES)));
	split();
}

static void outlives_a_sampler(void)
{
	run_elsewhere("dies_while_sampling");
	just_samples();
}

static void times_inside_a_sample(void)
{
	VkGpaSampleBeginInfoAMD timing = cumulative(NULL, 0);
	uint64_t times[2] = { 0 };

	timing.sampleType = VK_GPA_SAMPLE_TYPE_TIMING_AMD;
	begin_session();
	OK(begin_sample(CUMULATIVE(CYCLES)));
	OK(begin_sample(timing));
	copy_here();
	CALL(CmdEndGpaSampleAMD)(commands, session, 0);
	CHECK(sample == 1 && read_sample(times, sizeof(times)) == sizeof(times));
	CHECK(times[1] >= times[0] + COPIED / 32);
}

static void copies_a_secondary_session(void)
{
	uint64_t value;

	begin_profiling();
	commands = begin_buffer(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
	OK(begin_sample(CUMULATIVE(EVENT(CPF, 0, 24))));
	dispatch_here();
	end_session();
	OK(vkEndCommandBuffer(commands));

	VkGpaSessionAMD copy = create_session(session);
	VkCommandBuffer primary = PRIMARY();

	vkCmdExecuteCommands(primary, 1, &commands);
	CALL(CmdCopyGpaSessionResultsAMD)(primary, copy);
	CHECK(CALL(GetGpaSessionStatusAMD)(device, copy) == VK_NOT_READY);
	finish(primary);
	OK(CALL(GetGpaSessionStatusAMD)(device, copy));
	OK(CALL(GetGpaSessionResultsAMD)(device, copy, 0, &(size_t){ sizeof(value) }, &value));
	CHECK(value == 7 * 8);
}

/* Returns how many samples there are, and their values. */
static uint32_t stream(VkGpaPerfCounterAMD counter, uint64_t ring, const uint16_t **ret)
{
	static uint32_t file[1 << 22];

	begin_profiling();
	OK(begin_sample(trace(&counter, UINT16_MAX, ring)));
	copy_here();
	split();
	usleep(1000);

	size_t size = read_sample(file, sizeof(file));
	const uint32_t *chunk = file + file[4] / 4;

	CHECK(file[0] == 0x50303042);
	while ((chunk[0] & 0xff) != 8)
		chunk += chunk[2] / 4;
	CHECK((size_t)(chunk - file) * 4 + chunk[2] == size && chunk[5] == 40 && chunk[7] == 1);

	const uint32_t *body = chunk + 10, *record = body + 2 * chunk[6];

	CHECK(record[0] == counter.blockType && record[2] == counter.eventID && record[4] == 2);
	*ret = (const uint16_t *)body + record[3] / 2;
	return chunk[6];
}

static void streams(void)
{
	const uint16_t *values;
	uint32_t count = stream(EVENT(CPF, 0, 24), 1 << 25, &values), busy = 0;

	for (uint32_t i = 0; i < count; i++)
		busy += values[i];
	CHECK(count > 30 && busy == 2 * COPIED / 32 + 1);
	/* A full ring keeps the latest. */
	CHECK(stream(EVENT(CPF, 0, 24), 0, &values) == 1 && values[0] == 0);
}

static void clamps_a_stream(void)
{
	const uint16_t *values;

	CHECK(stream(EVENT(SQ_WGP, 0, 103), 0, &values) == 1 && values[0] == UINT16_MAX);
}

static void streams_nothing(void)
{
	const uint16_t *values;

	CHECK(stream(CYCLES, 1 << 20, &values) == 0);
}

static void gives_a_short_result(void)
{
	uint64_t values[2];

	begin_session();
	OK(begin_sample(CUMULATIVE(CYCLES, EVENT(CPF, 0, 24))));
	CHECK(read_sample(values, sizeof(values)) == sizeof(*values));
}

static void loses_the_device(void)
{
	begin_session();
	OK(begin_sample(CUMULATIVE(CYCLES)));
	end_session();
	OK(vkEndCommandBuffer(commands));
	submit(commands, NULL);
	CHECK(CALL(GetGpaSessionStatusAMD)(device, session) == VK_ERROR_DEVICE_LOST);
	CHECK(vkDeviceWaitIdle(device) == VK_ERROR_DEVICE_LOST);
	CALL(DestroyGpaSessionAMD)(device, session, NULL);
}

const struct scenario gpa_scenarios[] = {
	KEEPS("navi21", counts_a_copy),
	KEEPS("navi31:no-split", counts_a_copy),
	KEEPS("navi48", counts_a_copy_on_gfx12),
	KEEPS("navi31", just_copies),
	KEEPS("navi31", counts_other_processes),
	BREAKS("split-sample", "navi31:no-split", counts_other_processes),
	KEEPS("navi31", counts_waves_by_stage),
	KEEPS("navi31", can_leave_out_blits),
	KEEPS("navi31", needs_the_clock_mode),
	KEEPS("navi48", needs_the_clock_mode),
	KEEPS("navi21", needs_no_clock_mode),
	KEEPS("navi31:busy", is_refused_the_clock),
	KEEPS("navi31", holds_the_clock),
	KEEPS("navi31", has_one_clock_owner),
	KEEPS("navi31:hot", overflows_32_bits),
	KEEPS("navi31", just_samples),
	KEEPS("navi31:overlap", is_clobbered),
	BREAKS("overlap", "navi31", is_clobbered),
	KEEPS("navi31", dies_while_sampling),
	KEEPS("navi31", outlives_a_sampler),
	KEEPS("navi21", times_inside_a_sample),
	KEEPS("navi31", copies_a_secondary_session),
	KEEPS("navi31:no-split", streams),
	KEEPS("navi31:hot", clamps_a_stream),
	KEEPS("navi31:no-vmid", streams_nothing),
	KEEPS("navi31:short", gives_a_short_result),
	KEEPS("navi31:lost", loses_the_device),
	{ 0 },
};
