/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <gpuc.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>

#include "tests/suite.h"

/* The frame that docs/recording.md shows, with a value and a flag. */
static struct gpuc_frame *make_frame(void)
{
	struct gpuc_frame *frame;

	ck_assert_int_eq(gpuc_frame_new(&frame), 0);
	gpuc_frame_set_process(frame, 4196, "game");
	gpuc_frame_set_device(frame, "pci-0000:03:00.0");
	gpuc_frame_set_index(frame, 7);
	gpuc_frame_set_begin_time(frame, 81250.125);
	gpuc_frame_set_end_time(frame, 81252);
	gpuc_frame_set_cpu_time_ms(frame, 16.667);
	gpuc_frame_set_gpu_times(frame, 81251.5, 81256.25);
	gpuc_frame_set_flags(frame, GPUC_FRAME_TRUNCATED | GPUC_FRAME_EXCLUSIVE);
	ck_assert_int_eq(gpuc_frame_set_time_ms(frame, 4.187, GPUC_STATUS_OK, 1), 0);
	ck_assert_int_eq(gpuc_frame_set_views(frame, 2, 1, GPUC_VIEWS_INFERRED), 0);
	ck_assert_int_eq(gpuc_frame_set_value(frame, "gpu.power", 41.045, GPUC_UNIT_WATTS,
					      GPUC_STATUS_ESTIMATED, 0.1, GPUC_VALUE_POINT),
			 0);
	ck_assert_int_eq(gpuc_frame_add_range(frame, "shadows", GPUC_RANGE_LABEL, 0, NAN, 1.25), 0);
	return frame;
}

static const char *json_of(const struct gpuc_frame *frame)
{
	static char text[2048];

	ck_assert_uint_lt(gpuc_frame_to_json(frame, text, sizeof(text)), sizeof(text));
	return text;
}

START_TEST(json_has_the_documented_form)
{
	struct gpuc_frame *frame = make_frame();

	ck_assert_str_eq(
		json_of(frame),
		"{\"type\":\"frame\",\"pid\":4196,\"process\":\"game\","
		"\"device\":\"pci-0000:03:00.0\",\"context\":0,"
		"\"frameIndex\":7,\"frameBeginTime\":81250.125,"
		"\"timeMs\":4.187,\"renderedViewCount\":2,\"uiViewCount\":1,\"timeStatus\":\"ok\","
		"\"timeCoverage\":1,\"frameEndTime\":81252,\"cpuFrameTimeMs\":16.667,"
		"\"gpuStartTime\":81251.5,\"gpuEndTime\":81256.25,\"delimiter\":\"present\","
		"\"viewMethod\":\"inferred\",\"flags\":[\"truncated\",\"exclusive\"],"
		"\"values\":{\"gpu.power\":{\"value\":41.045,\"unit\":\"watts\","
		"\"status\":\"estimated\",\"coverage\":0.1,\"flags\":[\"point\"]}},"
		"\"ranges\":[{\"label\":\"shadows\",\"kind\":\"label\",\"depth\":0,"
		"\"beginTime\":null,\"timeMs\":1.25}]}");
	gpuc_frame_free(frame);
}
END_TEST

START_TEST(a_new_frame_has_measured_nothing)
{
	struct gpuc_frame *frame;

	ck_assert_int_eq(gpuc_frame_new(&frame), 0);
	ck_assert(isnan(gpuc_frame_get_time_ms(frame)));
	ck_assert(gpuc_frame_equal(frame, frame));
	ck_assert_ptr_nonnull(strstr(json_of(frame), "\"frameBeginTime\":null,\"timeMs\":null,"));
	ck_assert_ptr_null(gpuc_frame_get_range(frame, 0));
	ck_assert(
		isnan(gpuc_value_get_number(gpuc_values_find(gpuc_frame_get_values(frame), "x"))));
	gpuc_frame_free(frame);
}
END_TEST

/* Changes one thing. Returns false past the last. */
static bool change(struct gpuc_frame *frame, int which)
{
	switch (which) {
	case 0:
		return gpuc_frame_set_index(frame, 8), true;
	case 1:
		return gpuc_frame_set_begin_time(frame, NAN), true;
	case 2:
		return gpuc_frame_set_end_time(frame, 1), true;
	case 3:
		return gpuc_frame_set_cpu_time_ms(frame, 1), true;
	case 4:
		return gpuc_frame_set_gpu_times(frame, 81251.5, 1), true;
	case 5:
		return gpuc_frame_set_gpu_times(frame, 1, 81256.25), true;
	case 6:
		return gpuc_frame_set_process(frame, 4196, "other"), true;
	case 7:
		return gpuc_frame_set_process(frame, 1, "game"), true;
	case 8:
		return gpuc_frame_set_device(frame, "other"), true;
	case 9:
		return gpuc_frame_set_flags(frame, 0), true;
	case 10:
		return !gpuc_frame_set_time_ms(frame, 4.187, GPUC_STATUS_ESTIMATED, 1);
	case 11:
		return !gpuc_frame_set_views(frame, 3, 1, GPUC_VIEWS_INFERRED);
	case 12:
		return !gpuc_frame_set_views(frame, 2, 0, GPUC_VIEWS_INFERRED);
	case 13:
		return !gpuc_frame_set_views(frame, 2, 1, GPUC_VIEWS_LABELS);
	case 14:
		return !gpuc_frame_set_delimiter(frame, GPUC_DELIMITER_MARK);
	case 15:
		return !gpuc_frame_set_value(frame, "gpu.power", 1, GPUC_UNIT_WATTS, GPUC_STATUS_OK,
					     1, 0);
	case 16:
		return !gpuc_frame_set_value(frame, "more", 1, GPUC_UNIT_WATTS, GPUC_STATUS_OK, 1,
					     0);
	case 17:
		return !gpuc_frame_add_range(frame, "more", GPUC_RANGE_PASS, 1, 1, 1);
	case 18:
		return gpuc_frame_set_context(frame, 1), true;
	default:
		return false;
	}
}

START_TEST(every_field_counts_in_copies_and_comparisons)
{
	struct gpuc_frame *original = make_frame(), *copy, *assigned;
	int which = 0;

	ck_assert_int_eq(gpuc_frame_clone(original, &copy), 0);
	ck_assert_int_eq(gpuc_frame_new(&assigned), 0);
	for (; gpuc_frame_equal(original, copy) && change(copy, which); which++) {
		ck_assert_msg(!gpuc_frame_equal(original, copy), "change %d", which);
		ck_assert_int_eq(gpuc_frame_assign(assigned, copy), 0);
		ck_assert_int_eq(gpuc_frame_assign(assigned, assigned), 0);
		ck_assert(gpuc_frame_equal(assigned, copy));
		ck_assert_int_eq(gpuc_frame_assign(copy, original), 0);
	}
	ck_assert_int_eq(which, 19);
	gpuc_frame_free(original);
	ck_assert_str_eq(gpuc_range_get_label(gpuc_frame_get_range(copy, 0)), "shadows");
	gpuc_frame_free(copy);
	gpuc_frame_free(assigned);
}
END_TEST

START_TEST(setters_refuse_contradictions)
{
	struct gpuc_frame *frame = make_frame(), *unchanged = make_frame();

	ck_assert_int_eq(gpuc_frame_set_time_ms(frame, NAN, GPUC_STATUS_OK, 1), -EINVAL);
	ck_assert_int_eq(gpuc_frame_set_time_ms(frame, 0, GPUC_STATUS_FAILED, 0), -EINVAL);
	ck_assert_int_eq(gpuc_frame_set_time_ms(frame, -1, GPUC_STATUS_OK, 1), -EINVAL);
	ck_assert_int_eq(gpuc_frame_set_time_ms(frame, 1, GPUC_STATUS_OK, 2), -EINVAL);
	ck_assert_int_eq(gpuc_frame_set_time_ms(frame, 1, 256, 1), -EINVAL);
	ck_assert_int_eq(gpuc_frame_set_views(frame, 1, 2, GPUC_VIEWS_MARKS), -EINVAL);
	ck_assert_int_eq(gpuc_frame_set_delimiter(frame, 99), -EINVAL);
	ck_assert_int_eq(gpuc_frame_set_value(frame, "x", 1, 65536, GPUC_STATUS_OK, 1, 0), -EINVAL);
	ck_assert_int_eq(gpuc_frame_add_range(frame, "x", 99, 0, 1, 1), -EINVAL);
	ck_assert(gpuc_frame_equal(frame, unchanged));
	gpuc_frame_free(frame);
	gpuc_frame_free(unchanged);
}
END_TEST

START_TEST(text_stays_text)
{
	struct gpuc_frame *frame = make_frame();

	gpuc_frame_set_process(frame, 1, "a\"b\\\n\033\xff\xc3\xa9");
	ck_assert_ptr_nonnull(strstr(json_of(frame), "\"process\":\"a\\\"b\\\\ ??\xc3\xa9\","));
	gpuc_frame_free(frame);
}
END_TEST

START_TEST(json_is_cut_like_snprintf)
{
	struct gpuc_frame *frame = make_frame();
	const char *whole = json_of(frame);

	ck_assert_uint_eq(gpuc_frame_to_json(frame, NULL, 0), strlen(whole));
	for (size_t size = 1; size <= strlen(whole) + 1; size++) {
		autofree char *part = malloc(size);

		ck_assert_uint_eq(gpuc_frame_to_json(frame, part, size), strlen(whole));
		ck_assert_uint_eq(strlen(part), size - 1);
		ck_assert_mem_eq(part, whole, size - 1);
	}
	gpuc_frame_free(frame);
}
END_TEST

static double random_number(void)
{
	uint64_t bits = (uint64_t)random_below(UINT32_MAX) << 32 | random_below(UINT32_MAX);
	double any;

	memcpy(&any, &bits, sizeof(any));
	if (random_below(3) == 0)
		return isfinite(any) ? any : 0;
	return (double)(bits >> random_below(64)) / (random_below(2) ? 1e6 : 1);
}

/* library.sh runs this again in a locale whose decimal point is not a point. */
START_TEST(numbers_read_back_exactly)
{
	struct gpuc_frame *frame = make_frame();
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);

	setlocale(LC_ALL, "");
	for (int i = 0; i < 20000; i++) {
		double number = random_number();
		char *end;

		gpuc_frame_set_begin_time(frame, number);

		const char *text = strchr(strstr(json_of(frame), "frameBeginTime"), ':') + 1;

		if (strtod_l(text, &end, plain) != number || !has_prefix(end, ",\"") ||
		    end[-1] == '.')
			ck_abort_msg("%a became %s", number, text);
	}
	freelocale(plain);
	gpuc_frame_free(frame);
}
END_TEST

TEST_MAIN("frame", json_has_the_documented_form, a_new_frame_has_measured_nothing,
	  every_field_counts_in_copies_and_comparisons, setters_refuse_contradictions,
	  text_stays_text, json_is_cut_like_snprintf, numbers_read_back_exactly)
