/* SPDX-License-Identifier: MIT */
/* Each breaks one rule of VK_AMD_gpa_interface, and checks that it is answered as AMDVLK does. */
#include <pthread.h>
#include <sys/stat.h>

#include "tests/models/choice.h"
#include "tests/models/scenario-gpa.h"

static uint64_t values[8];

static void record_sample(void)
{
	begin_session();
	OK(begin_sample(CUMULATIVE(CYCLES)));
	end_session();
	OK(vkEndCommandBuffer(commands));
}

static void submit_sample(void)
{
	record_sample();
	submit(commands, NULL);
}

static void run_sample(void)
{
	submit_sample();
	OK(vkDeviceWaitIdle(device));
	OK(CALL(GetGpaSessionStatusAMD)(device, session));
}

static VkResult get_result(uint32_t id, size_t size)
{
	return CALL(GetGpaSessionResultsAMD)(device, session, id, &size, values);
}

static void destroys_a_pending_session(void)
{
	submit_sample();
	CALL(DestroyGpaSessionAMD)(device, session, NULL);
}

static void destroys_null(void)
{
	open_gpa(true);
	CALL(DestroyGpaSessionAMD)(device, VK_NULL_HANDLE, NULL);
}

static void begins_a_used_session(void)
{
	run_sample();
	CHECK(CALL(CmdBeginGpaSessionAMD)(PRIMARY(), session) == VK_ERROR_UNKNOWN);
}

static void opens_two_sessions(void)
{
	begin_session();
	OK(CALL(CmdBeginGpaSessionAMD)(commands, create_session(VK_NULL_HANDLE)));
}

static void ends_a_closed_session(void)
{
	begin_session();
	CHECK(CALL(CmdEndGpaSessionAMD)(commands, create_session(VK_NULL_HANDLE)) ==
	      VK_ERROR_UNKNOWN);
}

static void expect_begin(VkGpaSampleBeginInfoAMD info, VkResult result)
{
	begin_session();
	CHECK(begin_sample(info) == result);
}

static void counts_without_the_feature(void)
{
	open_gpa(false);
	expect_begin(CUMULATIVE(CYCLES), VK_SUCCESS);
}

static void streams_without_the_feature(void)
{
	open_gpa(false);
	expect_begin(trace(&CYCLES, 32, 0), VK_SUCCESS);
}

static void traces_threads_without_the_feature(void)
{
	VkGpaSampleBeginInfoAMD info = trace(&CYCLES, 32, 0);

	info.sqThreadTraceEnable = VK_TRUE;
	expect_begin(info, VK_SUCCESS);
}

static void queries_the_clock_without_the_feature(void)
{
	open_gpa(false);
	OK(set_clock(VK_GPA_DEVICE_CLOCK_MODE_QUERY_AMD));
}

static void sets_an_unknown_clock_mode(void)
{
	open_gpa(true);
	CHECK(set_clock(6) == VK_ERROR_UNKNOWN);
}

static void copies_an_open_session(void)
{
	begin_session();
	CALL(CmdCopyGpaSessionResultsAMD)(commands, create_session(session));
}

static void counts_nothing(void)
{
	expect_begin(cumulative(NULL, 0), VK_SUCCESS);
}

static void masks_all_ones(void)
{
	VkGpaSampleBeginInfoAMD info = CUMULATIVE(CYCLES);

	info.sqShaderMaskEnable = VK_TRUE;
	info.sqShaderMask = 0x7fffffff;
	expect_begin(info, VK_SUCCESS);
}

static void asks_for_an_unknown_type(void)
{
	VkGpaSampleBeginInfoAMD info = CUMULATIVE(CYCLES);

	info.sampleType = 3;
	expect_begin(info, VK_ERROR_INITIALIZATION_FAILED);
}

static void forgets_the_structure_type(void)
{
	VkGpaSampleBeginInfoAMD info = CUMULATIVE(CYCLES);

	info.sType = 0;
	expect_begin(info, VK_SUCCESS);
}

static void samples_outside_a_session(void)
{
	record_sample();
	commands = PRIMARY();
	CHECK(begin_sample(CUMULATIVE(CYCLES)) == VK_ERROR_UNKNOWN);
}

static void leaves_a_sample_open(void)
{
	expect_begin(CUMULATIVE(CYCLES), VK_SUCCESS);
	OK(CALL(CmdEndGpaSessionAMD)(commands, session));
}

static void ends_an_unknown_sample(void)
{
	begin_session();
	CALL(CmdEndGpaSampleAMD)(commands, session, 0);
}

static void reads_a_failed_sample(void)
{
	run_sample();
	CHECK(get_result(UINT32_MAX, 8) == VK_ERROR_INITIALIZATION_FAILED);
}

static void nests_samples(void)
{
	expect_begin(CUMULATIVE(CYCLES), VK_SUCCESS);
	OK(begin_sample(CUMULATIVE(CYCLES)));
	finish(commands);
}

static bool has_broken_a_rule(void)
{
	const char *logs = getenv(MODEL_LOGS_VARIABLE), *last = logs ? strrchr(logs, ':') : NULL;
	struct stat status;

	return logs && stat(last ? last + 1 : logs, &status) == 0 && status.st_size > 0;
}

/* It repeats, since the model forgives a submission that is older than a GPU would need. */
static void samples_before_another_device_is_done(void)
{
	while (!has_broken_a_rule()) {
		open_gpa(true);
		submit_sample();
	}
}

static void submits_twice(void)
{
	run_sample();
	submit(commands, NULL);
}

static void submits_the_end_first(void)
{
	expect_begin(CUMULATIVE(CYCLES), VK_SUCCESS);
	commands = PRIMARY();
	end_session();
	finish(commands);
}

static void submits_after_a_reset(void)
{
	record_sample();
	OK(CALL(ResetGpaSessionAMD)(device, session));
	submit(commands, NULL);
}

static void frees_pending_commands(void)
{
	submit_sample();
	vkResetCommandBuffer(commands, 0);
}

static void polls_an_open_session(void)
{
	begin_session();
	OK(CALL(GetGpaSessionStatusAMD)(device, session));
}

static void reads_without_polling(void)
{
	submit_sample();
	OK(get_result(0, 8));
}

static void reads_into_a_short_buffer(void)
{
	run_sample();
	CHECK(get_result(0, 7) == VK_INCOMPLETE);
}

static void resets_an_open_session(void)
{
	begin_session();
	CHECK(CALL(ResetGpaSessionAMD)(device, session) == VK_NOT_READY);
}

static void resets_a_copy(void)
{
	run_sample();
	CHECK(CALL(ResetGpaSessionAMD)(device, create_session(session)) ==
	      VK_ERROR_FORMAT_NOT_SUPPORTED);
}

static void resets_a_pending_session(void)
{
	submit_sample();
	OK(CALL(ResetGpaSessionAMD)(device, session));
}

static void *poll_until_caught(void *unused)
{
	while (!has_broken_a_rule())
		OK(CALL(GetGpaSessionStatusAMD)(device, session));
	return NULL;
}

static void polls_from_two_threads(void)
{
	pthread_t other;

	run_sample();
	CHECK(pthread_create(&other, NULL, poll_until_caught, NULL) == 0);
	poll_until_caught(NULL);
}

static void spreads_too_many_events(void)
{
	expect_begin(CUMULATIVE(EVENT(TA, 0, 1), EVENT(TA, 1, 2), EVENT(TA, 2, 3)),
		     VK_ERROR_INITIALIZATION_FAILED);
}

static void repeats_an_event(void)
{
	expect_begin(CUMULATIVE(CYCLES, CYCLES, CYCLES), VK_ERROR_UNKNOWN);
}

static void fills_the_shared_mall_slots(void)
{
	VkGpaPerfCounterAMD counters[9];

	for (uint32_t i = 0; i < ARRAY_LENGTH(counters); i++)
		counters[i] = EVENT(DF_MALL, i, 0);
	expect_begin(cumulative(counters, ARRAY_LENGTH(counters)), VK_ERROR_UNKNOWN);
}

static void asks_for_an_absent_block(void)
{
	expect_begin(CUMULATIVE(EVENT(EA, 0, 0)), VK_ERROR_INITIALIZATION_FAILED);
}

static void asks_for_an_absent_instance(void)
{
	expect_begin(CUMULATIVE(EVENT(GL2C, 24, 0)), VK_ERROR_UNKNOWN);
}

static void has_an_error_swallowed(void)
{
	expect_begin(CUMULATIVE(EVENT(CPF, 0, 44), EVENT(CPF, 0, 43)), VK_SUCCESS);
	CHECK(read_sample(values, sizeof(values)) == sizeof(*values));
}

static void misplaces_a_high_event(void)
{
	expect_begin(CUMULATIVE(EVENT(SQ_WGP, 0, 475), EVENT(SQ_WGP, 0, 474)), VK_SUCCESS);
}

static void streams_too_fast(void)
{
	expect_begin(trace(&CYCLES, 31, 0), VK_ERROR_UNKNOWN);
}

static void streams_into_an_odd_ring(void)
{
	expect_begin(trace(&CYCLES, 32, 48), VK_ERROR_UNKNOWN);
}

static void streams_a_block_that_cannot(void)
{
	expect_begin(trace(&EVENT(GRBM, 0, 2), 32, 0), VK_ERROR_UNKNOWN);
}

static void streams_the_mall(void)
{
	expect_begin(trace(&EVENT(DF_MALL, 0, 1), 32, 0), VK_ERROR_UNKNOWN);
}

const struct scenario gpa_rule_scenarios[] = {
	BREAKS("12408", "navi31", destroys_a_pending_session),
	BREAKS("no-such-session", "navi31", destroys_null),
	BREAKS("12409", "navi31", begins_a_used_session),
	BREAKS("12410", "navi31", opens_two_sessions),
	BREAKS("12411", "navi31", ends_a_closed_session),
	BREAKS("12412", "navi31", counts_without_the_feature),
	BREAKS("12413", "navi31", streams_without_the_feature),
	BREAKS("12414", "navi31", traces_threads_without_the_feature),
	BREAKS("12415", "navi31", queries_the_clock_without_the_feature),
	BREAKS("clock-mode", "navi31", sets_an_unknown_clock_mode),
	BREAKS("12461", "navi31", copies_an_open_session),
	BREAKS("no-counters", "navi31", counts_nothing),
	BREAKS("stage-mask", "navi31", masks_all_ones),
	BREAKS("sample-type", "navi31", asks_for_an_unknown_type),
	BREAKS("sType", "navi31", forgets_the_structure_type),
	BREAKS("sample-outside-session", "navi31", samples_outside_a_session),
	BREAKS("sample-not-ended", "navi31", leaves_a_sample_open),
	BREAKS("sample-id", "navi31", ends_an_unknown_sample),
	BREAKS("sample-id", "navi31", reads_a_failed_sample),
	BREAKS("overlap", "navi31", nests_samples),
	BREAKS("overlap", "navi31", samples_before_another_device_is_done),
	BREAKS("resubmitted", "navi31", submits_twice),
	BREAKS("out-of-order", "navi31", submits_the_end_first),
	BREAKS("stale-session", "navi31", submits_after_a_reset),
	BREAKS("pending-commands", "navi31", frees_pending_commands),
	BREAKS("status-early", "navi31", polls_an_open_session),
	BREAKS("results-early", "navi31", reads_without_polling),
	BREAKS("results-size", "navi31", reads_into_a_short_buffer),
	BREAKS("reset-open", "navi31", resets_an_open_session),
	BREAKS("reset-copy", "navi31", resets_a_copy),
	BREAKS("reset-pending", "navi31", resets_a_pending_session),
	BREAKS("one-thread", "navi31", polls_from_two_threads),
	BREAKS("too-many-events", "navi31", spreads_too_many_events),
	BREAKS("too-many-slots", "navi31", repeats_an_event),
	BREAKS("too-many-slots", "navi21", fills_the_shared_mall_slots),
	BREAKS("no-such-block", "navi48", asks_for_an_absent_block),
	BREAKS("no-such-instance", "navi31", asks_for_an_absent_instance),
	BREAKS("no-such-event", "navi31", has_an_error_swallowed),
	BREAKS("odd-wgp-slot", "navi31", misplaces_a_high_event),
	BREAKS("trace-interval", "navi31", streams_too_fast),
	BREAKS("trace-ring", "navi31", streams_into_an_odd_ring),
	BREAKS("too-many-slots", "navi31", streams_a_block_that_cannot),
	BREAKS("streamed-mall", "navi21", streams_the_mall),
	{ 0 },
};
