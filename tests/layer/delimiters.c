/* SPDX-License-Identifier: MIT */
/* Where frames end. */
#include <stdio.h>

#include "layer/frames.h"
#include "tests/suite.h"

static struct frames frames;
static uint64_t now;

static void batch(struct boundary boundary)
{
	frames_add_batch(&frames, boundary, now)->batches.total++;
	frames_end_batch(&frames, boundary, now);
}

static void step(char action, uint64_t digit)
{
	struct boundary mark = { true, action == 'E' || action == 'e', digit };

	now += NS_PER_MS;
	if (action == 's' || action == 'M' || action == 'E')
		batch(action == 's' ? (struct boundary){ 0 } : mark);
	else if (action == 'e')
		frames_end_batch(&frames, mark, now);
	else if (action == 'p' && frames_is_main_swapchain(&frames, digit))
		frames_end_present(&frames, now);
	else if (action == 'n')
		frames_add_swapchain(&frames, digit, 0);
	else if (action == 'r')
		frames_add_swapchain(&frames, digit + 1, digit);
	else if (action == 'd')
		frames_remove_swapchain(&frames, digit);
	else if (action == '[')
		frames_mark_begin(&frames, now);
	else if (action == ']')
		frames_mark_end(&frames, 0, 0, now);
	else if (action == '~')
		now += FRAME_DURATION_MAX_NS;
	else if (action == 'z')
		frames_expire(&frames, now);
	else if (action == '.')
		frames_finish(&frames, now);
	else if (action == '+' || action == '-')
		frames.plan_flags = action == '+' ? PLAN_FRAMES : 0;
	frames_end_submit(&frames, now);
}

static void start(bool can_present, bool can_mark)
{
	frames_init(&frames, can_present, can_mark);
	frames.plan_flags = PLAN_FRAMES;
}

/*
 * s submits; Mn marks frame n and En ends it, or en with no work; pn presents swapchain n, which
 * is new (nn), replaced by the next (rn) or destroyed (dn); [ and ] are the program's own marks;
 * ~ idles; z is the collector's round; . exits; + and - are listeners coming and going.
 * Each frame comes back as its index, its delimiter's initial, its batches, and ! if truncated.
 */
static const char *cut(bool can_present, bool can_mark, const char *script)
{
	static char text[256];
	char *end = text;

	start(can_present, can_mark);
	for (; *script; script++)
		step(*script, (uint64_t)(script[1] - '0'));
	*end = '\0';
	for (struct frame_state *frame; (frame = frames_oldest(&frames));
	     frames_remove_oldest(&frames))
		end += sprintf(end, "%s%u%c%u%s", end == text ? "" : " ",
			       (unsigned)frame->record.index,
			       delimiter_name(frame->record.delimiter)[0], frame->batches.total,
			       frame->record.flags & GPUC_FRAME_TRUNCATED ? "!" : "");
	frames_release(&frames);
	return text;
}

START_TEST(presents_or_else_submits)
{
	ck_assert_str_eq(cut(false, false, "s s s ."), "0s1 1s1 2s1");
	ck_assert_str_eq(cut(true, false, "s s p1 s p1 p1 s ."), "0p2 1p1 2p0");
	ck_assert_str_eq(cut(true, false, "s s ."), "0p2!");
}
END_TEST

START_TEST(several_windows_make_one_frame)
{
	ck_assert_str_eq(cut(true, false, "n1 n2 s p1 s p2 s p1 s p2"), "0p2 1p2");
	ck_assert_str_eq(cut(true, false, "n1 s p1 n2 s p2 s p1 s p1"), "0p1 1p2 2p1");
	ck_assert_str_eq(cut(true, false, "n1 s p1 r1 d1 s p2 s p2"), "0p1 1p1 2p1");
	ck_assert_str_eq(cut(true, false, "n1 n2 s p1 s p2 d2 s p1"), "0p2 1p1");
	ck_assert_str_eq(cut(true, false, "n1 n2 s p1 s p1 s p1"), "0p2 1p1");
}
END_TEST

START_TEST(boundaries_outrank_presents)
{
	ck_assert_str_eq(cut(true, true, "s p1 s E1 p1 M2 p1 E2"), "0p1 1b2 2b2");
	ck_assert_str_eq(cut(false, true, "s s E0 s E0 E0"), "0b3 1b2 2b1");
	ck_assert_str_eq(cut(true, true, "E1 e1 s e2 e3"), "0b1 1b1 2b0");
	ck_assert_str_eq(cut(false, true, "M1 M2 M2 E1 M3 E2 E3"), "0b2 1b3 2b2");
	ck_assert_str_eq(cut(false, true, "s s ~ s s"), "0s2! 1s1 2s1");
}
END_TEST

START_TEST(marks_outrank_everything)
{
	ck_assert_str_eq(cut(true, true, "[ s p1 E1 ] [ ] ."), "0m2 1m0");
}
END_TEST

START_TEST(a_listener_gets_whole_frames_with_their_true_numbers)
{
	ck_assert_str_eq(cut(true, false, "- s p1 s + s p1 s s p1 - s p1 + s p1"), "2p2 4p1");
}
END_TEST

START_TEST(long_frames_are_closed)
{
	ck_assert_str_eq(cut(true, false, "s ~ s p1"), "0p1! 1p1");
	ck_assert_str_eq(cut(true, false, "s z ~ z"), "0p1!");
	ck_assert_str_eq(cut(true, false, "s p1 ~ z s p1"), "0p1 1p1");
	ck_assert_str_eq(cut(false, true, "M1 M2 M3 M4 M5 M6 M7 M8 E9"), "0b1! 1b1");

	start(true, false);
	for (int i = 0; i <= FRAME_BATCHES_MAX; i++)
		batch((struct boundary){ 0 });
	ck_assert_uint_eq(frames.closed_count, 1);
	ck_assert_uint_eq(frames_oldest(&frames)->batches.total, FRAME_BATCHES_MAX);
	frames_release(&frames);
}
END_TEST

START_TEST(a_backlog_is_bounded_and_counted)
{
	start(false, false);
	for (int i = 0; i < CLOSED_FRAMES_MAX + 7; i++)
		step('s', 0);
	ck_assert_uint_eq(frames.closed_count, CLOSED_FRAMES_MAX);
	ck_assert_uint_eq(frames.dropped, 7);
	frames_release(&frames);
}
END_TEST

START_TEST(a_part_is_an_estimate_and_nothing_is_not_zero)
{
	struct value half = share_value(&(struct share){ .total = 4, .measured = 2 }, 10, 0);
	struct value none = share_value(&(struct share){ 4, 0, GPUC_STATUS_BUSY }, 0, 0);

	ck_assert(half.number == 20 && half.coverage == 0.5 &&
		  half.status == GPUC_STATUS_ESTIMATED);
	ck_assert(isnan(none.number) && none.status == GPUC_STATUS_BUSY);
}
END_TEST

TEST_MAIN("delimiters", presents_or_else_submits, several_windows_make_one_frame,
	  boundaries_outrank_presents, marks_outrank_everything,
	  a_listener_gets_whole_frames_with_their_true_numbers, long_frames_are_closed,
	  a_backlog_is_bounded_and_counted, a_part_is_an_estimate_and_nothing_is_not_zero)
