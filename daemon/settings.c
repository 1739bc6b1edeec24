/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <ini.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <strings.h>

#include "daemon/settings.h"
#include "protocol/util.h"

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)

const struct settings default_settings = {
	.group = "gpuc",
	.sensor_period_ms = 100,
	.limits = {
		[RESOURCE_CONNECTIONS] = 4096,
		[RESOURCE_SESSIONS] = 4096,
		[RESOURCE_FEEDS] = 512,
		[RESOURCE_COUNTERS] = 1048576,
		[RESOURCE_QUEUED_BYTES] = 256 * MIB,
	},
	.client_queue_bytes = 8 * MIB,
};

struct suffix {
	const char *text;
	uint64_t factor;
};

struct quantity {
	const char *example;
	struct suffix suffixes[9];
};

static const struct quantity count = { "a whole number", { { "", 1 } } };
static const struct quantity duration = { "a time such as 100ms or 1s",
					  { { "ms", 1 }, { "s", 1000 } } };
static const struct quantity bytes = {
	"a size such as 512KiB or 8MiB",
	{ { "", 1 },
	  { "B", 1 },
	  { "K", KIB },
	  { "KiB", KIB },
	  { "M", MIB },
	  { "MiB", MIB },
	  { "G", KIB *MIB },
	  { "GiB", KIB *MIB } },
};

#define AT(member) offsetof(struct settings, member)

static const struct key {
	const char *section, *name;
	size_t offset;
	const struct quantity *quantity; /* NULL for the group's name */
	uint64_t least, most;
} keys[] = {
	{ "access", "group", AT(group), NULL, 0, 0 },
	{ "access", "sensor_period", AT(sensor_period_ms), &duration, 1, 1000 },
	{ "limits", "connections", AT(limits[RESOURCE_CONNECTIONS]), &count, 1, 1000000 },
	{ "limits", "sessions", AT(limits[RESOURCE_SESSIONS]), &count, 1, 1000000 },
	{ "limits", "programs", AT(limits[RESOURCE_FEEDS]), &count, 1, 1000000 },
	{ "limits", "counters", AT(limits[RESOURCE_COUNTERS]), &count, 1, 1000000000 },
	{ "limits", "queue", AT(limits[RESOURCE_QUEUED_BYTES]), &bytes, MIB, MIB *MIB },
	{ "limits", "client_queue", AT(client_queue_bytes), &bytes, 4 * KIB, KIB *MIB },
};

struct parser {
	FILE *file;
	int line;
	struct settings settings;
	int failed_line;
	char cause[256];
};

__attribute__((format(printf, 2, 3))) static int refuse(struct parser *parser, const char *format,
							...)
{
	va_list arguments;

	if (parser->failed_line)
		return 0;
	parser->failed_line = parser->line;
	va_start(arguments, format);
	vsnprintf(parser->cause, sizeof(parser->cause), format, arguments);
	va_end(arguments);
	return 0;
}

/* inih would take an indented line as more of the previous value, and a long line as two. */
static char *read_line(char *to, int size, void *data)
{
	struct parser *parser = data;
	autofree char *line = NULL;
	size_t capacity = 0;
	ssize_t length = getline(&line, &capacity, parser->file);

	if (length < 0)
		return NULL;
	parser->line++;

	const char *text = line + strspn(line, " \t");

	if (strlen(line) != (size_t)length)
		refuse(parser, "this is not text: save the file as UTF-8");
	else if (strcspn(text, "\r") + 2 < strlen(text))
		refuse(parser, "lines must end in LF or CRLF");
	if (snprintf(to, (size_t)size, "%s", text) >= size && !strchr("#;", *text))
		refuse(parser, "the line is longer than %d bytes", size - 2);
	return to;
}

static int set_number(struct parser *parser, const struct key *key, const char *text)
{
	char *rest;
	uint64_t number = strtoull(text, &rest, 10);
	bool has_digits = *text >= '0' && *text <= '9';

	rest += strspn(rest, " \t");
	for (const struct suffix *suffix = key->quantity->suffixes; suffix->text; suffix++) {
		if (!has_digits || strcasecmp(rest, suffix->text) != 0)
			continue;
		if (number > key->most / suffix->factor || number * suffix->factor < key->least)
			return refuse(parser, "%s must be from %" PRIu64 " to %" PRIu64 "%s",
				      key->name, key->least, key->most,
				      key->quantity->suffixes[0].text);
		*(uint64_t *)((char *)&parser->settings + key->offset) = number * suffix->factor;
		return 1;
	}
	return refuse(parser, "%s is '%s', but must be %s", key->name, text,
		      key->quantity->example);
}

static int set_group(struct parser *parser, const char *text)
{
	if (strlen(text) >= sizeof(parser->settings.group) || strpbrk(text, " \t,:\"'"))
		return refuse(parser, "'%s' is not the name of a group", text);
	snprintf(parser->settings.group, sizeof(parser->settings.group), "%s", text);
	return 1;
}

static int set_key(void *data, const char *section, const char *name, const char *text)
{
	struct parser *parser = data;

	for (const struct key *key = keys; key < keys + ARRAY_LENGTH(keys); key++) {
		if (strcasecmp(name, key->name) != 0)
			continue;
		if (strcasecmp(section, key->section) != 0)
			return refuse(parser, "%s belongs under [%s]", key->name, key->section);
		return key->quantity ? set_number(parser, key, text) : set_group(parser, text);
	}
	return refuse(parser, "unknown key '%s'", name);
}

int settings_load(const char *path, struct settings *ret, char *error, size_t error_size)
{
	struct parser parser = { .file = fopen(path, "re"), .settings = default_settings };
	int line = parser.file ? ini_parse_stream(read_line, &parser, set_key, &parser) : 0;
	int r = !parser.file || ferror(parser.file) ? -errno : 0;

	if (parser.file)
		fclose(parser.file);

	if (r < 0)
		snprintf(error, error_size, "cannot read %s: %s", path, strerror(-r));
	else if (parser.failed_line && (line == 0 || parser.failed_line <= line))
		snprintf(error, error_size, "%s:%d: %s", path, parser.failed_line, parser.cause);
	else if (line != 0)
		snprintf(error, error_size, "%s:%d: expected [section] or key = value", path, line);
	else
		*ret = parser.settings;
	return r < 0 ? r : line || parser.failed_line ? -EINVAL : 0;
}
