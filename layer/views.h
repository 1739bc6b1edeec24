/* SPDX-License-Identifier: MIT */
/* Vulkan has no notion of a view, so they are counted from labels or render passes. Pure. */
#pragma once

#include <stdbool.h>

#include "protocol/records.h"

/* What a pass does with the earlier contents of its attachments. */
enum attachment_use {
	ATTACHMENT_LOADED = 1 << 0,
	ATTACHMENT_CLEARED = 1 << 1,
	ATTACHMENT_DISCARDED = 1 << 2,
};

struct pass_shape {
	uint8_t color, depth; /* the uses of all such attachments; 0 if it has none */
	uint8_t views;        /* more than 1 under multiview */
};

enum label_role {
	LABEL_PLAIN,
	LABEL_VIEW,
	LABEL_UI,
};

/* Of one frame. Zero is empty. */
struct view_tally {
	uint32_t labelled, labelled_ui;
	uint32_t scenes; /* passes that start a picture with depth */
	uint32_t flat;   /* passes that clear a picture without */
	bool has_color;
	bool ends_with_overlay;
};

/* `is_explicit` says that the label was written for gpucd, and so counts even with no pass. */
enum label_role label_role_of(const char *label, bool *is_explicit);

void views_add_label(struct view_tally *tally, enum label_role role, uint32_t views);

/* For a pass outside any UI label. */
void views_add_pass(struct view_tally *tally, struct pass_shape shape);

void views_conclude(const struct view_tally *tally, struct frame_record *record);
