/* SPDX-License-Identifier: MIT */
/* Runs each probe while someone needs it, and again, with back-off, when it crashes or hangs. */
#pragma once

#include <stdbool.h>

struct core;
struct source;

/* Each then searches for devices once. */
int sources_add(struct core *core);
void sources_free(struct core *core);

/* Starts and stops probes to match the plans. */
void sources_update(struct core *core);
/* For hardware that may have lost its state. */
void sources_restart(struct core *core);

/* Has every probe look for devices again: one that is running, once it has stopped. */
void sources_search(struct core *core);
/* Likewise for stopped ones whose search is cheap or has failed, unless they have just done so. */
void sources_refresh(struct core *core);
/* Whether a search is going on that is worth waiting for. */
bool sources_are_searching(const struct core *core);

void source_fail(struct source *source, const char *what_it_did);
bool source_has_failed(const struct source *source);
const char *source_name(const struct source *source);
/* Of two sources that offer a counter, the lower rank is used. */
unsigned source_rank(const struct source *source);
