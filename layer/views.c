/* SPDX-License-Identifier: MIT */
#include "layer/views.h"
#include "protocol/util.h"

/* The first that a label contains decides. */
static const struct {
	const char *word;
	enum label_role role;
} words[] = {
	{ "ui", LABEL_UI },     { "gui", LABEL_UI },        { "hud", LABEL_UI },
	{ "imgui", LABEL_UI },  { "egui", LABEL_UI },       { "slate", LABEL_UI },
	{ "canvas", LABEL_UI }, { "overlay", LABEL_UI },    { "shadow", LABEL_PLAIN },
	{ "view", LABEL_VIEW }, { "viewport", LABEL_VIEW }, { "camera", LABEL_VIEW },
	{ "eye", LABEL_VIEW },
};

/* Not <ctype.h>, whose answers depend on the program's locale. */
static bool is_upper(char c)
{
	return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
	return c >= 'a' && c <= 'z';
}

static bool is_letter(char c)
{
	return is_upper(c) || is_lower(c);
}

/* Words are also split as in "drawUI" and "UIPass". */
static bool is_word_edge(const char *label, const char *at)
{
	if (at == label || !is_letter(at[-1]) || !is_letter(at[0]))
		return true;
	return is_upper(at[0]) && (is_lower(at[-1]) || is_lower(at[1]));
}

static bool has_word_at(const char *label, const char *at, const char *word)
{
	const char *end = at;

	for (; *word; word++, end++)
		if ((is_upper(*end) ? *end - 'A' + 'a' : *end) != *word)
			return false;
	return is_word_edge(label, at) && is_word_edge(label, end);
}

enum label_role label_role_of(const char *label, bool *is_explicit)
{
	size_t best = ARRAY_LENGTH(words);

	*is_explicit = true;
	if (has_word_at(label, label, "gpuc:view"))
		return LABEL_VIEW;
	if (has_word_at(label, label, "gpuc:ui"))
		return LABEL_UI;

	*is_explicit = false;
	for (const char *at = label; *at; at++)
		if (is_letter(*at) && is_word_edge(label, at))
			for (size_t i = 0; i < best; i++)
				if (has_word_at(label, at, words[i].word))
					best = i;
	return best < ARRAY_LENGTH(words) ? words[best].role : LABEL_PLAIN;
}

void views_add_label(struct view_tally *tally, enum label_role role, uint32_t views)
{
	if (role == LABEL_UI)
		tally->labelled_ui += views;
	else
		tally->labelled += views;
}

void views_add_pass(struct view_tally *tally, struct pass_shape shape)
{
	bool continues = shape.color == ATTACHMENT_LOADED;

	if (!shape.color)
		return; /* shadows, or a depth pre-pass */
	if (shape.depth && !(continues && shape.depth == ATTACHMENT_LOADED))
		tally->scenes += shape.views;
	if (!shape.depth && shape.color & ATTACHMENT_CLEARED)
		tally->flat += shape.views;
	tally->ends_with_overlay = tally->has_color && continues && !shape.depth;
	tally->has_color = true;
}

void views_conclude(const struct view_tally *tally, struct frame_record *record)
{
	bool has_labels = tally->labelled || tally->labelled_ui;
	/* Beside a scene, passes without depth are post-processing. */
	uint32_t inferred = tally->scenes ? tally->scenes : MAX(tally->flat, tally->has_color);

	record->view_method = has_labels ? GPUC_VIEWS_LABELS : GPUC_VIEWS_INFERRED;
	record->ui_views = has_labels ? tally->labelled_ui : tally->ends_with_overlay;
	record->views = record->ui_views + (tally->labelled ? tally->labelled : inferred);
}
