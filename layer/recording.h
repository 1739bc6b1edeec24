/* SPDX-License-Identifier: MIT */
/*
 * What the layer notes of one recording of a command buffer, and the queries that it puts there.
 * The brackets around each submission reset those queries and copy their results, so a recording
 * can be submitted any number of times.
 *
 * Pipeline statistics are counted in spans: a subpass, or a run of dispatches. So no query is
 * active across vkCmdExecuteCommands, and one can always be ended before the program's own begins.
 */
#pragma once

#include "layer/device.h"

struct recording {
	struct device *device;
	VkCommandBuffer commands;
	uint64_t begin_ns; /* 0 if nobody listened, and once it has been submitted */
	bool is_one_time;
	uint64_t last_group;

	struct buffer events;     /* struct event */
	struct buffer labels;     /* their texts */
	struct buffer stamps;     /* struct query_block; stamp N is in block N / BLOCK_QUERIES */
	struct buffer statistics; /* struct query_block */
	struct share spans;
	bool may_be_sampled;
	struct capture_sample *sample; /* of hardware counters; a bracket takes it at submission */
	struct buffer pass_notes;      /* if the capture measures passes: see regions.c */
	struct capture_sample *open_pass;

	bool takes_stamps, takes_statistics;
	enum query_kind statistics_kind;
	bool is_in_pass;
	bool is_suspended; /* its last pass goes on in a later command buffer */
	bool may_resume; /* no pass or dispatch yet, so an earlier buffer's pass may be suspended */
	bool is_in_span;
	VkQueryPool span_pool; /* null unless the span is counted */
	uint32_t span_query;
};

void recording_release(struct recording *recording);

/* `family` is NULL if it may hold no queries. */
void recording_start(struct recording *recording, const VkQueueFamilyProperties *family,
		     bool is_one_time);

static inline bool recording_has_queries(const struct recording *recording)
{
	return buffer_size(&recording->stamps) || buffer_size(&recording->statistics);
}

/* Once the driver has reset or freed the command buffer. */
void recording_drop_sample(struct recording *recording);

/* Stamps it too, if that is wanted and the place allows. */
void recording_add_event(struct recording *recording, struct event event);
void recording_add_label(struct recording *recording, const char *text);

void recording_begin_span(struct recording *recording, uint32_t views);
void recording_end_span(struct recording *recording);

/* Takes in a secondary command buffer's events and queries. */
void recording_include(struct recording *recording, const struct recording *secondary);
