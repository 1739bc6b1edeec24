/* SPDX-License-Identifier: MIT */
/* The pure parts of the DRM and usage probes. */
#include <inttypes.h>
#include <stdio.h>

#include "daemon/probes/drm/amd-metrics.h"
#include "daemon/probes/usage/ledger.h"
#include "tests/suite.h"

#define FAILED (-GPUC_STATUS_FAILED)
#define NOT_SCHEDULED (-GPUC_STATUS_NOT_SCHEDULED)
#define UNSUPPORTED (-GPUC_STATUS_UNSUPPORTED)

/* The number, or minus the status. */
static double read_text(const struct format *format, const char *text)
{
	double number;
	enum gpuc_status status = format_read(format, text, strlen(text), &number);

	return status == GPUC_STATUS_OK ? number : -(double)status;
}

START_TEST(texts_give_a_number_or_a_reason)
{
	static const struct {
		const struct format *format;
		const char *text;
		double expected;
	} cases[] = {
		{ &format_microwatts, "41045000\n", 41.045 },
		{ &format_microwatts, "4294967295\n", UNSUPPORTED },
		{ &format_millicelsius, "9223372036854775794", UNSUPPORTED },
		{ &format_millicelsius, "511000", FAILED },
		{ &format_millicelsius, "-274000", FAILED },
		{ &format_millicelsius, "0", UNSUPPORTED },
		{ &format_millivolts, "0", 0 },
		{ &format_millivolts, "65535", FAILED },
		{ &format_rpm, "65535", FAILED },
		{ &format_megahertz, "65535", FAILED },
		{ &format_bytes, "99999999999999999999", FAILED },
		{ &format_bytes, "0x10", FAILED },
		{ &format_bytes, "1e3", FAILED },
		{ &format_flag, "2", FAILED },
		{ &format_link_speed, "2.5 GT/s PCIe\n", 2.5e9 },
		{ &format_link_speed, "64.0 GT/s PCIe\n", 64e9 },
		{ &format_link_speed, "nan GT/s", FAILED },
		{ &format_marked_level, "0: 400Mhz \n1: 687Mhz *\n2: 687MHz *\n", 687e6 },
		{ &format_marked_level, "0: 400Mhz *\n1: 687Mhz *\n", FAILED },
		{ &format_marked_level, "0: 400Mhz\n", UNSUPPORTED },
		{ &format_marked_level, "0: 400Mhz\n*", FAILED },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
		ck_assert_msg(read_text(cases[i].format, cases[i].text) == cases[i].expected,
			      "'%s' gave %g", cases[i].text,
			      read_text(cases[i].format, cases[i].text));
}
END_TEST

static void read_every_metric(unsigned version, const char *table, size_t size, bool has_numbers)
{
	struct metric metric;
	double number;

	for (size_t cursor = 0; metrics_next(version, random_below(8), &cursor, &metric);) {
		if (format_read(&metric.format, table, size, &number) != GPUC_STATUS_OK)
			continue;
		ck_assert(has_numbers && isfinite(number) && number >= 0);
		ck_assert(metric.format.unit != GPUC_UNIT_PERCENTAGE || number <= 100);
	}
}

/* Attributes of any type, the last of which may overrun the table. */
static void write_tags(uint8_t *table, size_t size)
{
	for (size_t offset = 8; offset + sizeof(uint64_t) <= size;) {
		uint64_t type = random_below(9), count = 1 + random_below(3);
		uint64_t tag = htole64(type << 20 | random_below(40) << 10 | count);

		memcpy(table + offset, &tag, sizeof(tag));
		offset += sizeof(tag) + (count << type / 2);
	}
}

START_TEST(no_table_gives_an_impossible_number)
{
	static const uint16_t versions[][3] = {
		{ 1, 0, 80 },   { 1, 1, 96 },   { 1, 2, 104 },  { 1, 3, 120 },
		{ 1, 4, 288 },  { 1, 5, 360 },  { 2, 0, 120 },  { 2, 1, 120 },
		{ 2, 2, 128 },  { 2, 3, 152 },  { 2, 4, 168 },  { 3, 0, 264 },
		{ 1, 6, 1664 }, { 1, 7, 2208 }, { 1, 8, 3872 }, { 1, 9, 100 },
	};

	for (int round = 0; round < 600; round++) {
		const uint16_t *is = versions[random_below(ARRAY_LENGTH(versions))];
		const uint16_t *listed = versions[random_below(ARRAY_LENGTH(versions))];
		bool is_blank = round % 3 == 0, is_cut = round % 3 == 1;
		size_t size = is_cut ? 4 + random_below(is[2] - 4) : is[2];
		autofree char *table = must(malloc(size));

		for (size_t i = 0; i < size; i++)
			table[i] = (char)(is_blank ? 0xff : random_below(256));
		if (is[1] == 9 && !is_blank && !is_cut)
			write_tags((uint8_t *)table, size);
		memcpy(table, (uint8_t[]){ is[2] & 0xff, is[2] >> 8, is[0], is[1] }, 4);
		read_every_metric(METRICS_VERSION(listed[0], listed[1]), table, size,
				  !is_blank && !is_cut);
	}
}
END_TEST

static struct ledger ledger;
static struct buffer clients;

static void add_client(uint32_t pid, uint64_t id, unsigned ms, const char *driver, const char *keys)
{
	struct client *client = array_add(struct client, &clients);
	char text[FDINFO_SIZE_MAX];

	*client = (struct client){ .owner.pid = pid, .read_ns = ms * NS_PER_MS };
	snprintf(text, sizeof(text), "drm-driver:\t%s\ndrm-client-id:\t%" PRIu64 "\n%s", driver, id,
		 keys);
	ck_assert(fdinfo_parse(text, &client->info));
}

static void update(void)
{
	ledger_update(&ledger, &clients);
	array_clear(&clients);
}

static const struct value *find(uint32_t row, const char *name)
{
	array_for_each(struct usage_value, value, &ledger.values) {
		if (value->process == row && streq(value->name, name))
			return &value->value;
	}
	ck_abort_msg("no %s", name);
	abort();
}

static double get(uint32_t row, const char *name)
{
	const struct value *value = find(row, name);

	return value_has_number(value) ? value->number : -(double)value->status;
}

static double busy_after(unsigned ms, const char *driver, const char *keys)
{
	add_client(1, 1, ms, driver, keys);
	update();
	return get(0, "gpu.busy");
}

START_TEST(a_count_that_steps_back_is_held_and_then_given_up)
{
	ck_assert_double_eq(busy_after(1000, "i915", "drm-engine-render:\t900000000 ns"),
			    NOT_SCHEDULED);
	ck_assert_double_eq(busy_after(2000, "i915", "drm-engine-render:\t1400000000 ns"), 50);
	ck_assert_double_eq(busy_after(3000, "i915", "drm-engine-render:\t1000000000 ns"), FAILED);
	ck_assert_double_eq(busy_after(4000, "i915", "drm-engine-render:\t1500000000 ns"), 10);
	ck_assert_double_eq(busy_after(5000, "i915", "drm-engine-render:\t0 ns"), FAILED);
	ck_assert_double_eq(busy_after(11000, "i915", "drm-engine-render:\t0 ns"), FAILED);
	ck_assert_double_eq(busy_after(12000, "i915", "drm-engine-render:\t200000000 ns"), 20);
	ck_assert_double_eq(busy_after(13000, "i915", "drm-engine-render:\tlots"), FAILED);
	ck_assert_double_eq(busy_after(14000, "i915", "drm-engine-render:\t900000000 ns"),
			    NOT_SCHEDULED);
	ck_assert_double_eq(busy_after(15000, "i915", "drm-engine-render:\t9000000000000000 ns"),
			    FAILED);
}
END_TEST

START_TEST(only_amdgpu_means_zero_by_leaving_an_engine_out)
{
	ck_assert_double_eq(busy_after(1000, "amdgpu", ""), 0);
	ck_assert_double_eq(busy_after(2000, "amdgpu", "drm-engine-gfx:\t300000000 ns"), 30);
	ck_assert_double_eq(busy_after(3000, "panfrost", "drm-maxfreq-fragment:\t800 MHz"),
			    UNSUPPORTED);
	ck_assert_double_eq(get(0, "engine.fragment.clock_limit"), 800e6);
	ck_assert_double_eq(busy_after(4000, "panfrost", "drm-engine-fragment:\t300000000 ns"),
			    NOT_SCHEDULED);
}
END_TEST

START_TEST(the_busiest_engine_counts_and_a_new_client_makes_an_estimate)
{
	busy_after(1000, "i915", "drm-engine-render: 0 ns\ndrm-engine-video: 0 ns");
	add_client(
		1, 1, 2000, "i915",
		"drm-engine-render: 200000000 ns\r\ndrm-engine-video: 1200000000 ns\ndrm-engine-capacity-video: 2");
	add_client(1, 2, 2000, "i915", "drm-engine-video: 77 ns");
	update();
	ck_assert_double_eq(get(0, "engine.render.busy"), 20);
	ck_assert_double_eq(get(0, "gpu.busy"), 60);
	ck_assert_int_eq(find(0, "gpu.busy")->status, GPUC_STATUS_ESTIMATED);
}
END_TEST

START_TEST(shares_add_up_to_the_time_that_was_used)
{
	uint64_t totals[24] = { 0 };

	for (unsigned second = 1; second < 50; second++) {
		double expected[ARRAY_LENGTH(totals) / 3] = { 0 };

		for (size_t i = 0; i < ARRAY_LENGTH(totals); i++) {
			uint32_t gain_ms = random_below(300);
			char keys[64];

			totals[i] += gain_ms * NS_PER_MS;
			expected[i / 3] += gain_ms / 10.0;
			snprintf(keys, sizeof(keys), "drm-engine-gfx:\t%" PRIu64 " ns", totals[i]);
			add_client(i / 3, i * 7 % 24, second * 1000, "amdgpu", keys);
		}
		update();
		for (uint32_t row = 0; second > 1 && row < ARRAY_LENGTH(expected); row++)
			ck_assert_double_eq_tol(get(row, "gpu.busy"), expected[row], 1e-9);
	}
}
END_TEST

START_TEST(the_largest_table_fits_in_a_message)
{
	static const uint32_t counts[] = { 512, CLIENTS_MAX };
	char keys[4096], *end = keys;
	struct buffer output = { 0 };

	for (int i = 0; i < FDINFO_ENGINES_MAX; i++)
		end += sprintf(
			end,
			"drm-engine-%d: 1 ns\ndrm-cycles-%d: 1\ndrm-maxfreq-%d: 1\ndrm-total-%d: 1\n",
			i, i, i, i);
	for (size_t round = 0; round < ARRAY_LENGTH(counts); round++) {
		for (uint32_t i = 0; i < counts[round]; i++)
			add_client(i, i, 1, "any", keys);
		update();

		struct message message = { MESSAGE_USAGE, .usage = ledger_table(&ledger) };

		ck_assert_uint_eq(message.usage.process_count, counts[round]);
		ck_assert_int_eq(message_write(&output, &message), 0);
	}
	buffer_release(&output);
}
END_TEST

START_TEST(no_fdinfo_gives_an_invalid_value)
{
	static const char *const words[] = {
		"\ndrm-engine-",
		"\ndrm-engine-capacity-",
		"\ndrm-cycles-",
		"\ndrm-total-cycles-",
		"\ndrm-total-",
		"\ndrm-resident-",
		"a:\t",
		"vram: ",
		"a_name_of_23_characters:",
		"\xff:",
		"0",
		"7",
		"18446744073709551615",
		"-",
		" ns",
		" MiB",
	};

	for (unsigned round = 1; round < 3000; round++) {
		char keys[900] = "", *end = keys;

		for (int i = 0; i < 8; i++) {
			end = stpcpy(end, words[random_below(6)]);
			end = stpcpy(end, words[6 + random_below(4)]);
			end = stpcpy(end, words[10 + random_below(4)]);
			end = stpcpy(end, words[10 + random_below(6)]);
		}
		add_client(1, random_below(2), round, "amdgpu", keys);
		update();
		array_for_each(struct usage_value, value, &ledger.values) {
			const struct value *got = &value->value;

			if (!value_is_valid(got) || got->number < 0 ||
			    (got->unit == GPUC_UNIT_PERCENTAGE && got->number > 100))
				ck_abort_msg("%s is %g for: %s", value->name, got->number, keys);
		}
	}
}
END_TEST

TEST_MAIN("parsers", texts_give_a_number_or_a_reason, no_table_gives_an_impossible_number,
	  a_count_that_steps_back_is_held_and_then_given_up,
	  only_amdgpu_means_zero_by_leaving_an_engine_out,
	  the_busiest_engine_counts_and_a_new_client_makes_an_estimate,
	  shares_add_up_to_the_time_that_was_used, the_largest_table_fits_in_a_message,
	  no_fdinfo_gives_an_invalid_value)
