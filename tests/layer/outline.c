/* SPDX-License-Identifier: MIT */
/* Views and ranges, from passes and labels. */
#include <stdio.h>

#include "layer/outline.h"
#include "protocol/message.h"
#include "protocol/text.h"
#include "tests/suite.h"

static const struct {
	const char *name;
	struct pass_shape shape;
} passes[] = {
	{ "scene", { ATTACHMENT_CLEARED, ATTACHMENT_CLEARED, 1 } },
	{ "stereo", { ATTACHMENT_CLEARED, ATTACHMENT_CLEARED, 2 } },
	{ "shade", { ATTACHMENT_DISCARDED, ATTACHMENT_LOADED, 1 } },
	{ "more", { ATTACHMENT_LOADED, ATTACHMENT_LOADED, 1 } },
	{ "depth", { 0, ATTACHMENT_CLEARED, 1 } },
	{ "flat", { ATTACHMENT_CLEARED, 0, 1 } },
	{ "post", { ATTACHMENT_DISCARDED, 0, 1 } },
	{ "over", { ATTACHMENT_LOADED, 0, 1 } },
};

static struct label_stack stack;
static struct outline outline;
static struct buffer segments;
static struct replay replay;
static uint32_t stamps;

static void begin_batch(void)
{
	replay = (struct replay){ .stack = &stack, .outline = &outline, .segments = &segments };
	replay_begin(&replay);
}

static void play(enum event_type type, struct pass_shape shape, const char *label)
{
	replay_event(&replay, &(struct event){ type, shape, stamps++, 0 }, label, 0);
}

/* A pass by name, or NAME< and > around more of it; +LABEL and -; | between batches. */
static void play_word(const char *word)
{
	for (size_t i = 0; i < ARRAY_LENGTH(passes); i++) {
		if (!has_prefix(word, passes[i].name))
			continue;
		play(EVENT_PASS_BEGIN, passes[i].shape, NULL);
		if (!strchr(word, '<'))
			play(EVENT_PASS_END, passes[i].shape, NULL);
	}
	if (*word == '>' || *word == '-' || *word == '+')
		play(*word == '>'   ? EVENT_PASS_END
		     : *word == '-' ? EVENT_LABEL_END
				    : EVENT_LABEL_BEGIN,
		     (struct pass_shape){ 0 }, word + 1);
	if (*word == '|') {
		replay_end(&replay);
		begin_batch();
	}
}

/* Returns "VIEWS/UI", and an L if they come from labels. */
static const char *play_frame(const char *script)
{
	static char text[32];
	autofree char *words = strdup(script);
	struct frame_record record;

	outline_reset(&outline, outline.serial + 1, true);
	array_clear(&segments);
	stamps = 0;
	begin_batch();
	for (char *word = strtok(words, " "); word; word = strtok(NULL, " "))
		play_word(word);
	replay_end(&replay);
	views_conclude(&outline.views, &record);
	sprintf(text, "%u/%u%s", record.views, record.ui_views,
		record.view_method == GPUC_VIEWS_LABELS ? "L" : "");
	return text;
}

static const char *ranges(void)
{
	static char text[512];
	char *end = text;

	array_for_each(const struct range, range, &outline.ranges)
		end += sprintf(end, "%u%s%s;", range->depth,
			       range->kind == GPUC_RANGE_PASS ? "*" : "", range->label);
	return text;
}

START_TEST(views_are_inferred_from_passes)
{
	ck_assert_str_eq(play_frame(""), "0/0");
	ck_assert_str_eq(play_frame("depth"), "0/0");
	ck_assert_str_eq(play_frame("depth depth shade more post flat post"), "1/0");
	ck_assert_str_eq(play_frame("scene scene post over over"), "3/1");
	ck_assert_str_eq(play_frame("scene over post"), "1/0");
	ck_assert_str_eq(play_frame("stereo"), "2/0");
	ck_assert_str_eq(play_frame("flat flat"), "2/0");
	ck_assert_str_eq(play_frame("over"), "1/0");
}
END_TEST

START_TEST(labels_overrule_passes)
{
	ck_assert_str_eq(play_frame("+MainCamera scene scene - scene"), "1/0L");
	ck_assert_str_eq(play_frame("+LeftEye scene - +RightEye scene - +HUD flat -"), "3/1L");
	ck_assert_str_eq(play_frame("+View +Viewport scene - +UI +imgui over - - -"), "2/1L");
	ck_assert_str_eq(play_frame("scene< +UI - >"), "2/1L");
	ck_assert_str_eq(play_frame("+UI scene -"), "1/1L");
	ck_assert_str_eq(play_frame("+View stereo -"), "2/0L");
	ck_assert_str_eq(play_frame("+gpuc:view - +gpuc:view - +gpuc:ui -"), "3/1L");
	ck_assert_str_eq(play_frame("+UI-upload - +LightView depth - scene"), "1/0");
}
END_TEST

START_TEST(only_whole_words_count)
{
	static const char *const plain[] = { "build",       "Preview", "shudder",     "GUID",
					     "Shadow view", "",        "gpuc:viewer", "fluid" };
	static const char *const ui[] = { "ui",         "drawUI", "UIPass",
					  "Dear ImGui", "hud_2",  "UI camera" };
	bool is_explicit;

	for (size_t i = 0; i < ARRAY_LENGTH(plain); i++)
		ck_assert_msg(label_role_of(plain[i], &is_explicit) == LABEL_PLAIN, "%s", plain[i]);
	for (size_t i = 0; i < ARRAY_LENGTH(ui); i++)
		ck_assert_msg(label_role_of(ui[i], &is_explicit) == LABEL_UI, "%s", ui[i]);
}
END_TEST

START_TEST(ranges_come_parents_first)
{
	play_frame("depth +a +b scene< +draw - > - post - - over");
	ck_assert_str_eq(ranges(), "0*pass 0;0a;1b;2*b;1*a;0*pass 3;");
}
END_TEST

START_TEST(a_label_spans_batches_and_frames)
{
	const struct segment expected[] = { { 0, 0, STAMP_BATCH_END },
					    { 1, 1, 2 },
					    { 0, STAMP_BATCH_BEGIN, STAMP_BATCH_END } };

	ck_assert_str_eq(play_frame("+View | scene"), "1/0L");
	ck_assert_uint_eq(buffer_size(&segments), sizeof(expected));
	ck_assert_mem_eq(buffer_data(&segments), expected, sizeof(expected));
	ck_assert_str_eq(play_frame("scene scene -"), "1/0L");
	ck_assert_str_eq(ranges(), "0View;1*View;1*View;");
}
END_TEST

START_TEST(queue_labels_outlast_skipped_batches)
{
	labels_push_on_queue(&stack, "frame");
	play_frame("+lost");
	labels_skip_batch(&stack);
	play_frame("- scene");
	ck_assert_str_eq(ranges(), "0frame;1*frame;");
	labels_pop_on_queue(&stack);
	play_frame("scene");
	ck_assert_str_eq(ranges(), "0*pass 0;");
}
END_TEST

START_TEST(any_events_give_a_valid_frame)
{
	static const char *const words[] = { "+\033[2J\xff", "+UI",   "+View", "+", "-", "-", "|",
					     "scene",        "over<", ">" };

	for (int round = 0; round < 300; round++) {
		char script[4096], *end = script;

		for (int i = 0; i < 200; i++)
			end += sprintf(end, "%s ", words[random_below(ARRAY_LENGTH(words))]);
		play_frame(script);
		array_for_each(const struct range, range, &outline.ranges)
			if (!text_is_clean(range->label) || !value_is_valid(&range->time))
				ck_abort_msg("%s", script);
		array_for_each(const struct segment, segment, &segments)
			if (segment->range >= array_count(struct range, &outline.ranges))
				ck_abort_msg("%s", script);
	}
}
END_TEST

TEST_MAIN("outline", views_are_inferred_from_passes, labels_overrule_passes, only_whole_words_count,
	  ranges_come_parents_first, a_label_spans_batches_and_frames,
	  queue_labels_outlast_skipped_batches, any_events_give_a_valid_frame)
