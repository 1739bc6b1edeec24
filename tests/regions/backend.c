/* SPDX-License-Identifier: MIT */
/* The Arm backend's layout, discovery and decoding. */
#include "counters/arm/table.h"
#include "tests/regions/stub.h"
#include "tests/suite.h"

#define TILE ((VkExtent2D){ 64, 64 })

static const struct stub_counter eight[] = {
	{ "a", 1, 3 }, { "b", 2, 3 }, { "c", 3, 3 }, { "d", 4, 3 },
	{ "e", 5, 3 }, { "f", 6, 3 }, { "g", 7, 3 }, { "h", 8, 1 },
};

static struct capture *open_with(const struct stub_counter *counters, uint32_t count,
				 arm_limits limits)
{
	stub.counters = counters;
	stub.counter_count = count;
	stub.limits = limits;
	return stub_open();
}

START_TEST(layouts_match_worked_examples)
{
	static const struct {
		VkExtent2D area, region;
		uint32_t counters, region_alignment, row_alignment, columns, rows;
		uint64_t region_stride, row_stride, size;
		uint64_t x, y, counter, offset;
	} examples[] = {
		{ { 64, 64 }, { 64, 64 }, 1, 1, 1, 1, 1, 4, 4, 4, 0, 0, 0, 0 },
		{ { 4096, 4096 }, { 64, 64 }, 1, 4, 4, 64, 64, 4, 256, 16384, 63, 63, 0, 16380 },
		{ { 1920, 1080 }, { 64, 64 }, 4, 16, 64, 30, 17, 16, 512, 8704, 29, 16, 3, 8668 },
		{ { 1920, 1080 }, { 64, 64 }, 3, 16, 256, 30, 17, 16, 512, 8704, 7, 5, 2, 2680 },
		{ { 1280, 720 },
		  { 32, 32 },
		  5,
		  32,
		  128,
		  40,
		  23,
		  32,
		  1280,
		  29440,
		  39,
		  22,
		  4,
		  29424 },
		{ { 65, 1 }, { 64, 64 }, 2, 4, 64, 2, 1, 8, 64, 64, 1, 0, 1, 12 },
		{ { 1080, 2400 },
		  { 64, 64 },
		  8,
		  64,
		  256,
		  17,
		  38,
		  64,
		  1280,
		  48640,
		  16,
		  37,
		  7,
		  48412 },
		{ { 100, 50 }, { 32, 16 }, 3, 8, 48, 4, 4, 16, 96, 384, 3, 3, 2, 344 },
		{ { 16384, 16384 },
		  { 16, 16 },
		  1024,
		  4,
		  4,
		  1024,
		  1024,
		  4096,
		  4194304,
		  4294967296,
		  1023,
		  1023,
		  1023,
		  4294967292 },
	};

	ck_assert_uint_eq(ARRAY_LENGTH(examples), 9);
	for (size_t i = 0; i < ARRAY_LENGTH(examples); i++) {
		arm_limits limits =
			stub_limits(examples[i].counters, examples[i].region,
				    examples[i].region_alignment, examples[i].row_alignment);
		struct arm_layout layout =
			arm_layout_of(&limits, examples[i].area, examples[i].counters);

		ck_assert(arm_limits_are_sane(&limits));
		ck_assert_uint_eq(layout.columns, examples[i].columns);
		ck_assert_uint_eq(layout.rows, examples[i].rows);
		ck_assert_uint_eq(layout.region_stride, examples[i].region_stride);
		ck_assert_uint_eq(layout.row_stride, examples[i].row_stride);
		ck_assert_uint_eq(layout.size, examples[i].size);
		ck_assert_uint_eq(arm_layout_offset(&layout, examples[i].x, examples[i].y,
						    examples[i].counter),
				  examples[i].offset);
	}
}
END_TEST

struct expectation {
	uint32_t first, subpasses, layers_seen;
};

static uint32_t count_at(uint32_t id, uint64_t region, uint32_t layer)
{
	return UINT32_MAX - (uint32_t)(id + 10 * layer + 100 * region);
}

static void check_grid(void *data, const struct regions *regions)
{
	struct expectation *expected = data;
	uint64_t count = grid_regions(regions->grid);

	ck_assert_uint_eq(regions->grid->layer, expected->layers_seen++);
	ck_assert_uint_eq(regions->value_count, count * regions->counter_count);
	for (uint32_t i = 0; count && i < regions->value_count; i++)
		if (regions->values[i] !=
		    (double)expected->subpasses * count_at(eight[expected->first + i / count].id,
							   i % count, regions->grid->layer))
			ck_abort_msg("value %u is wrong", i);
}

static uint64_t round_up(uint64_t number, uint64_t step)
{
	while (number % step)
		number++;
	return number;
}

/* As a driver would that strides by this many counters. */
static void write_grids(const VkRenderPassPerformanceCountersByRegionBeginInfoARM *info,
			const struct capture_render_pass *pass, uint32_t slots)
{
	uint64_t columns = round_up(pass->area.extent.width, 64) / 64,
		 rows = round_up(pass->area.extent.height, 64) / 64;
	uint64_t stride = round_up(4 * slots, stub.limits.regionAlignment);
	uint64_t row_stride = round_up(columns * stride, stub.limits.rowStrideAlignment);

	for (uint32_t grid = 0; grid < info->counterAddressCount; grid++)
		for (uint64_t region = 0; region < columns * rows; region++)
			for (uint32_t i = 0; i < info->counterIndexCount; i++)
				memcpy((char *)(uintptr_t)info->pCounterAddresses[grid] +
					       region / columns * row_stride +
					       region % columns * stride + 4 * i,
				       &(uint32_t){ count_at(info->pCounterIndices[i], region,
							     grid % pass->layers) },
				       4);
}

START_TEST(decoding_is_right_for_either_stride_and_any_alignment)
{
	for (int round = 0; round < 500; round++) {
		uint32_t most = 1 + random_below(8), count = 1 + random_below(most);
		struct capture *capture = open_with(
			eight, 8,
			stub_limits(most, TILE, 1 + random_below(40), 1 + random_below(300)));
		struct capture_render_pass pass = { .area.extent = { 1 + random_below(700),
								     1 + random_below(300) },
						    .subpasses = 1 + random_below(3),
						    .layers = 1 + random_below(3) };
		struct expectation expected = { random_below(9 - count), pass.subpasses, 0 };
		const VkRenderPassPerformanceCountersByRegionBeginInfoARM *info;

		stub_plan(capture, expected.first, count);

		struct capture_sample *sample = stub_record(capture, &pass, &info);

		write_grids(info, &pass, round % 2 ? most : info->counterIndexCount);
		ck_assert_int_eq(capture_decode(sample, check_grid, &expected), GPUC_SKIP_NONE);
		ck_assert_uint_eq(expected.layers_seen, pass.layers);
		capture_close(capture);
	}
}
END_TEST

static enum gpuc_skip skip_of(arm_limits limits, uint32_t counter, struct capture_render_pass pass)
{
	struct capture *capture = open_with(eight, 8, limits);
	const VkRenderPassPerformanceCountersByRegionBeginInfoARM *info;

	stub_plan(capture, counter, 1);

	enum gpuc_skip skip = capture_decode(stub_record(capture, &pass, &info), NULL, NULL);

	ck_assert(!info == (skip != GPUC_SKIP_NO_DATA));
	capture_close(capture);
	return skip;
}

START_TEST(what_cannot_be_captured_is_refused_with_its_reason)
{
	const arm_limits good = stub_limits(8, TILE, 4, 4);
	const struct capture_render_pass small = { .area.extent = TILE,
						   .subpasses = 1,
						   .layers = 1 };
	struct capture_render_pass pass = small;

	ck_assert_int_eq(skip_of(good, 0, pass), GPUC_SKIP_NO_DATA);
	ck_assert_int_eq(skip_of(stub_limits(0, TILE, 4, 4), 0, pass), GPUC_SKIP_DRIVER_LIMITS);
	ck_assert_int_eq(skip_of(stub_limits(8, TILE, 0, 4), 0, pass), GPUC_SKIP_DRIVER_LIMITS);
	ck_assert_int_eq(skip_of(stub_limits(8, TILE, 4, UINT32_MAX), 0, pass),
			 GPUC_SKIP_DRIVER_LIMITS);
	/* Too few counters exist to settle the stride. */
	ck_assert_int_eq(skip_of(stub_limits(9, TILE, 4, 4), 0, pass), GPUC_SKIP_DRIVER_LIMITS);
	pass.family = 1;
	ck_assert_int_eq(skip_of(stub_limits(7, TILE, 4, 4), 0, pass), GPUC_SKIP_NO_DATA);
	ck_assert_int_eq(skip_of(stub_limits(7, TILE, 4, 4), 7, pass), GPUC_SKIP_QUEUE_FAMILY);
	pass = small;
	pass.area.extent = (VkExtent2D){ UINT32_MAX, UINT32_MAX };
	ck_assert_int_eq(skip_of(stub_limits(8, (VkExtent2D){ 1, 1 }, 4, 4), 0, pass),
			 GPUC_SKIP_TOO_LARGE);
	pass.area.extent = (VkExtent2D){ 16384, 16384 };
	pass.layers = 16;
	ck_assert_int_eq(skip_of(good, 0, pass), GPUC_SKIP_NO_MEMORY);

	struct capture *capture = open_with(eight, 8, good);

	pass = small;
	pass.has_density_map = true;
	ck_assert_int_eq(capture_check_pass(capture, &pass), GPUC_SKIP_DENSITY_MAP);
	pass.is_protected = true;
	ck_assert_int_eq(capture_check_pass(capture, &pass), GPUC_SKIP_PROTECTED);
	capture_close(capture);
}
END_TEST

static void assert_offered(const struct capture *capture, uint32_t position, const char *name,
			   enum gpuc_unit unit)
{
	ck_assert_str_eq(capture->offer.counters[position].name, name);
	ck_assert_int_eq(capture->offer.counters[position].unit, unit);
}

START_TEST(counters_match_by_name_and_then_by_id)
{
	struct stub_counter counters[] = {
		{ "fragment WARPS", 214, 1 },
		{ "Renamed", 469, 2 },
		{ "New\n\xff thing", 7, 3 },
		{ "new thing", 8, 1 },
	};
	struct capture *capture = open_with(counters, 4, stub_limits(4, TILE, 4, 4));

	assert_offered(capture, 0, "mali.fragment_warps", GPUC_UNIT_GENERIC);
	assert_offered(capture, 1, "mali.new_thing", GPUC_UNIT_GENERIC);
	assert_offered(capture, 2, "mali.new_thing__8", GPUC_UNIT_GENERIC);
	assert_offered(capture, 3, "mali.main_phase_active_cycles", GPUC_UNIT_CYCLES);
	ck_assert_uint_eq(capture->offer.blocks[0].slots, 3);
	capture_close(capture);

	counters[0].id = 1;
	capture = stub_open();
	assert_offered(capture, 3, "mali.renamed", GPUC_UNIT_GENERIC);
	capture_close(capture);
	ck_assert_ptr_null(open_with(counters, 0, stub.limits));
}
END_TEST

START_TEST(every_formula_is_offered_where_it_holds)
{
	autofree struct stub_counter *all = calloc(arm_known_count, sizeof(*all));

	for (size_t i = 0; i < arm_known_count; i++)
		all[i] = (struct stub_counter){ arm_known[i].title, arm_known[i].id, 1 };

	struct capture *capture = open_with(all, arm_known_count, stub_limits(8, TILE, 4, 4));

	ck_assert_uint_eq(capture->offer.counter_count, arm_known_count + 1 + arm_derived_count);
	for (uint32_t i = 0; i < capture->offer.counter_count; i++)
		ck_assert_ptr_null(strstr(capture->offer.counters[i].name, "__"));
	capture_close(capture);

	stub.device_name = "Mali-G720 MC7";
	capture = stub_open();
	ck_assert_int_ge(offer_find(&capture->offer, "mali.texture_unit_utilization"), 0);
	ck_assert_int_lt(offer_find(&capture->offer, "mali.late_zs_killed_quad_percentage"), 0);
	capture_close(capture);
}
END_TEST

TEST_MAIN("arm", layouts_match_worked_examples,
	  decoding_is_right_for_either_stride_and_any_alignment,
	  what_cannot_be_captured_is_refused_with_its_reason, counters_match_by_name_and_then_by_id,
	  every_formula_is_offered_where_it_holds)
