/* SPDX-License-Identifier: MIT */
/* Asks a feed for a counter that it does not list, such as a raw event. Answers come in order. */
#pragma once

#include "daemon/feed.h"

/*
 * Returns 1 while the answer is awaited, and 0 if the name is not the feed's to resolve. Otherwise
 * -EINVAL, with the reason in *refusal.
 */
int question_ask(struct feed *feed, const char *name, const char **refusal);
bool question_is_open(const struct feed *feed);

/* These settle the oldest open question. An answer becomes a counter of the feed. */
int question_answer(struct feed *feed, const struct counter_info *info);
int question_refuse(struct feed *feed, const char *refusal);

void questions_free(struct feed *feed);
