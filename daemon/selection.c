/* SPDX-License-Identifier: MIT */
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>

#include "daemon/access.h"
#include "daemon/catalogue.h"
#include "daemon/core.h"
#include "daemon/device.h"
#include "daemon/question.h"
#include "daemon/selection.h"
#include "daemon/suggest.h"

#define SEPARATORS ", "
#define GLOBS_MAX 64

struct search {
	const struct selector *selector;
	struct catalogue catalogue;
	struct selection *selection;
	char *error;
	unsigned name_count, glob_count;
};

static int refuse_past_limit(struct search *search, unsigned limit, const char *things)
{
	snprintf(search->error, TEXT_SIZE, "a session can have %u %s at most", limit, things);
	return -E2BIG;
}

static int refuse_restricted(struct search *search, const char *term)
{
	char subject[NAME_SIZE + 2];

	snprintf(subject, sizeof(subject), "'%s'", term);
	search->selection->wants_privilege = true;
	return access_refuse(search->selector->core, subject, search->error);
}

static int refuse_unknown(struct search *search, const char *term)
{
	const struct device *device = search->selector->device;
	char nearest[TEXT_SIZE / 2];

	suggest_counters(&search->catalogue, term, nearest, sizeof(nearest));
	snprintf(search->error, TEXT_SIZE, "unknown counter '%s'%s%s; nearest: %s", term,
		 device ? " on " : "", device ? device->id : "", nearest);
	return -ENOENT;
}

static bool is_preferred(const struct search *search, const struct counter_info *counter)
{
	return scope_is_per_frame(counter->scope) == search->selector->for_frames;
}

/* Returns 1, 0 if it takes privilege that the caller lacks, or a negative errno. */
static int take(struct search *search, const struct counter_info *counter)
{
	struct selection *selection = search->selection;

	if ((counter->flags & GPUC_COUNTER_RESTRICTED) && !search->selector->privileged) {
		selection->wants_privilege |= is_preferred(search, counter);
		return 0;
	}
	for (uint32_t i = 0; i < selection->count; i++) {
		if (!streq(selection->counters[i]->name, counter->name))
			continue;
		if (!is_preferred(search, selection->counters[i]) && is_preferred(search, counter))
			selection->counters[i] = counter;
		return 1;
	}
	if (selection->count == SESSION_COUNTERS_MAX)
		return refuse_past_limit(search, SESSION_COUNTERS_MAX, "counters");
	selection->counters[selection->count++] = counter;
	return 1;
}

static bool matches(const struct counter_info *counter, const char *term, bool is_glob)
{
	if (counter->scope == GPUC_SCOPE_PROCESS)
		return false;
	if (!is_glob)
		return streq(term, counter->name);
	return !(counter->flags & GPUC_COUNTER_UNLISTED) && fnmatch(term, counter->name, 0) == 0;
}

static int ask_feed(struct search *search, struct feed *feed, const char *name, int so_far)
{
	const char *refusal;

	if (so_far == -EINPROGRESS || !*feed->info->resolves ||
	    !has_prefix(name, feed->info->resolves))
		return so_far;
	if (feed->has_restricted && !search->selector->privileged)
		return so_far ? so_far : refuse_restricted(search, name);

	int r = question_ask(feed, name, &refusal);

	if (r > 0)
		refusal = "its source does not answer";
	snprintf(search->error, TEXT_SIZE, "cannot read '%s': %.800s", name, refusal);
	return r > 0 ? -EINPROGRESS : r;
}

/* Returns 0 if no feed resolves such names. */
static int ask_feeds(struct search *search, const char *name)
{
	const struct selector *selector = search->selector;
	int r = 0;

	list_for_each(struct device, device, &selector->core->devices, link) {
		if (selector->device && device != selector->device)
			continue;

		/* One feed at a time, the fitting kind first. Restricted ones are device-wide. */
		list_for_each(struct feed, feed, &device->feeds, device_link)
			if (feed->has_restricted != selector->for_frames)
				r = ask_feed(search, feed, name, r);
		list_for_each(struct feed, feed, &device->programs, device_link)
			if (feed->program.user == selector->user && selector->for_frames)
				r = ask_feed(search, feed, name, r);
		list_for_each(struct feed, feed, &device->feeds, device_link)
			if (feed->has_restricted == selector->for_frames &&
			    (r == 0 || r == -EACCES))
				r = ask_feed(search, feed, name, r);
	}
	return r;
}

static int take_term(struct search *search, const char *term)
{
	bool is_glob = strpbrk(term, "*?[");
	unsigned matched = 0, taken = 0;

	if (is_glob && ++search->glob_count > GLOBS_MAX)
		return refuse_past_limit(search, GLOBS_MAX, "globs");
	if (!is_glob && ++search->name_count > SESSION_COUNTERS_MAX)
		return refuse_past_limit(search, SESSION_COUNTERS_MAX, "counters");

	for (uint32_t i = 0; i < search->catalogue.count; i++) {
		if (!matches(search->catalogue.counters[i], term, is_glob))
			continue;

		int r = take(search, search->catalogue.counters[i]);

		if (r < 0)
			return r;
		matched++;
		taken += (unsigned)r;
	}
	if (matched)
		return taken ? 0 : refuse_restricted(search, term);

	int r = is_glob ? 0 : ask_feeds(search, term);

	return r ? r : refuse_unknown(search, term);
}

static int take_defaults(struct search *search)
{
	for (uint32_t i = 0; i < search->catalogue.count; i++) {
		const struct counter_info *counter = search->catalogue.counters[i];
		bool is_sensor = counter->scope == GPUC_SCOPE_DEVICE &&
				 (counter->flags & GPUC_COUNTER_SENSOR);
		int r = is_sensor ? take(search, counter) : 0;

		if (r < 0)
			return r;
	}
	return search->selection->count ? 0 : take_term(search, "frame.*");
}

static int take_list(struct search *search, const char *list)
{
	int waiting = 0;

	for (size_t length; *(list += strspn(list, SEPARATORS)); list += length) {
		char term[NAME_SIZE] = { 0 };

		length = strcspn(list, SEPARATORS);
		if (length >= sizeof(term))
			return refuse_past_limit(search, NAME_SIZE - 1,
						 "bytes in a counter's name");
		for (size_t i = 0; i < length; i++)
			term[i] = (char)tolower((unsigned char)list[i]);

		/* Go on, so that all names are asked for at once. */
		int r = take_term(search, term);

		if (r == -EINPROGRESS)
			waiting = r;
		else if (r < 0)
			return r;
	}
	return waiting;
}

static bool has_region_counter(const struct selection *selection)
{
	for (uint32_t i = 0; i < selection->count; i++)
		if (selection->counters[i]->scope == GPUC_SCOPE_REGION)
			return true;
	return false;
}

/* Those that their feed recommends, or else the first that it has. */
static int take_region_defaults(struct search *search)
{
	const struct counter_info *first = NULL;

	for (uint32_t i = 0; i < search->catalogue.count; i++) {
		const struct counter_info *counter = search->catalogue.counters[i];

		if (counter->scope != GPUC_SCOPE_REGION)
			continue;
		first = first ? first : counter;
		if ((counter->flags & GPUC_COUNTER_REGION_DEFAULT) && take(search, counter) < 0)
			return -E2BIG;
	}
	if (!first) {
		snprintf(search->error, TEXT_SIZE,
			 "no per-region counters: they need a driver with "
			 "VK_ARM_performance_counters_by_region");
		return -EOPNOTSUPP;
	}
	return has_region_counter(search->selection) || take(search, first) >= 0 ? 0 : -E2BIG;
}

int selection_make(const struct selector *selector, const char *list, struct selection *selection,
		   char error[TEXT_SIZE])
{
	struct search search = { .selector = selector, .selection = selection, .error = error };

	selection->count = 0;
	selection->wants_privilege = false;
	catalogue_fill(&search.catalogue, selector->core, selector->device, selector->user);
	if (!selector->for_frames && !list[strspn(list, SEPARATORS)])
		return take_defaults(&search);

	int r = take_list(&search, list);

	if (r == 0 && selector->for_regions && !has_region_counter(selection))
		return take_region_defaults(&search);
	return r;
}
