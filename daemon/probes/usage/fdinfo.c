/* SPDX-License-Identifier: MIT */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>

#include "daemon/probes/usage/fdinfo.h"
#include "protocol/util.h"

#define BLANKS " \t\r"

struct suffix {
	const char *text;
	uint64_t factor;
};

static const struct suffix counts[] = { { "", 1 }, { 0 } };
static const struct suffix times[] = { { "ns", 1 }, { 0 } };
static const struct suffix clocks[] = {
	{ "", 1 }, { "Hz", 1 }, { "KHz", 1000 }, { "MHz", 1000000 }, { 0 }
};
static const struct suffix sizes[] = { { "", 1 },          { "KiB", 1 << 10 }, { "kB", 1 << 10 },
				       { "MiB", 1 << 20 }, { "GiB", 1 << 30 }, { 0 } };

/* A longer prefix comes before one that it starts with. */
static const struct key {
	const char *prefix;
	unsigned index;
	const struct suffix *suffixes;
} keys[] = {
	{ "engine-capacity-", ENGINE_CAPACITY, counts },
	{ "engine-", ENGINE_TIME, times },
	{ "cycles-", ENGINE_CYCLES, counts },
	{ "total-cycles-", ENGINE_TOTAL_CYCLES, counts },
	{ "maxfreq-", ENGINE_MAX_CLOCK, clocks },
	{ "curfreq-", ENGINE_CLOCK, clocks },
	{ "total-", REGION_TOTAL, sizes },
	{ "shared-", REGION_SHARED, sizes },
	{ "active-", REGION_ACTIVE, sizes },
	{ "resident-", REGION_RESIDENT, sizes },
	{ "memory-", REGION_RESIDENT, sizes }, /* amdgpu's older name for it */
	{ "purgeable-", REGION_PURGEABLE, sizes },
};

static bool parse_number(const char *text, const struct suffix *suffixes, uint64_t *ret)
{
	char *end;

	errno = 0;

	uint64_t number = strtoull(text, &end, 10);

	if (!isdigit((unsigned char)*text) || errno)
		return false;
	end += strspn(end, BLANKS);
	while (suffixes->text && strcasecmp(end, suffixes->text) != 0)
		suffixes++;

	/* Anything larger is a sentinel, or an unsigned count that went below zero. */
	if (!suffixes->text || number >= INT64_MAX / suffixes->factor)
		return false;
	*ret = number * suffixes->factor;
	return true;
}

static bool is_plain_name(const char *name)
{
	size_t length = strlen(name);

	for (size_t i = 0; i < length; i++) {
		if (!isalnum((unsigned char)name[i]) && !strchr("-_", name[i]))
			return false;
	}
	return length > 0 && length < FDINFO_NAME_SIZE;
}

static struct fdinfo_part *get_part(struct fdinfo_part *parts, unsigned *count, unsigned count_max,
				    const char *name)
{
	for (unsigned i = 0; i < *count; i++) {
		if (streq(parts[i].name, name))
			return &parts[i];
	}
	if (*count == count_max || !is_plain_name(name))
		return NULL;
	parts[*count] = (struct fdinfo_part){ 0 };
	memcpy(parts[*count].name, name, strlen(name));
	return &parts[(*count)++];
}

static void parse_counter(struct fdinfo *info, const struct key *key, const char *name,
			  const char *value)
{
	struct fdinfo_part *part =
		key->suffixes == sizes
			? get_part(info->regions, &info->region_count, FDINFO_REGIONS_MAX, name)
			: get_part(info->engines, &info->engine_count, FDINFO_ENGINES_MAX, name);

	/* The standard key for resident memory comes before its alias. */
	if (!part || fdinfo_has(part, key->index))
		return;
	if (parse_number(value, key->suffixes, &part->numbers[key->index])) {
		part->present |= 1U << key->index;
		part->garbled &= ~(1U << key->index);
	} else {
		part->garbled |= 1U << key->index;
	}
}

/* Returns whether the line gave the client's id. */
static bool parse_line(struct fdinfo *info, const char *key, char *value)
{
	value += strspn(value, BLANKS);
	for (char *end = strchr(value, '\0'); end > value && strchr(BLANKS, end[-1]);)
		*--end = '\0';

	if (streq(key, "client-id"))
		return parse_number(value, counts, &info->client);
	if (streq(key, "driver"))
		snprintf(info->driver, sizeof(info->driver), "%s", value);
	if (streq(key, "pdev"))
		snprintf(info->pci_address, sizeof(info->pci_address), "%s", value);
	for (const struct key *known = keys; known < keys + ARRAY_LENGTH(keys); known++) {
		if (has_prefix(key, known->prefix)) {
			parse_counter(info, known, key + strlen(known->prefix), value);
			break;
		}
	}
	return false;
}

bool fdinfo_parse(char *text, struct fdinfo *ret)
{
	bool has_id = false;

	ret->driver[0] = ret->pci_address[0] = '\0';
	ret->engine_count = ret->region_count = 0;
	for (char *line; (line = strsep(&text, "\n"));) {
		char *colon = has_prefix(line, "drm-") ? strchr(line, ':') : NULL;

		if (colon) {
			*colon = '\0';
			has_id |= parse_line(ret, line + strlen("drm-"), colon + 1);
		}
	}
	return has_id && *ret->driver;
}
