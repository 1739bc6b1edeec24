/* SPDX-License-Identifier: MIT */
#include <ctype.h>

#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "cli/metrics/page.h"
#include "protocol/util.h"

struct family {
	struct family *next;
	char *name, *help;
	enum metric_type type;
	const char *unit;
	FILE *stream;
	char *series;
	size_t size;
};

struct convention {
	enum gpuc_unit ours;
	const char *unit;
	double divisor, offset;
};

static const struct convention conventions[] = {
	{ GPUC_UNIT_GENERIC, "", 1, 0 },
	{ GPUC_UNIT_PERCENTAGE, "ratio", 100, 0 },
	{ GPUC_UNIT_NANOSECONDS, "seconds", 1e9, 0 },
	{ GPUC_UNIT_KELVIN, "celsius", 1, -273.15 },
	{ GPUC_UNIT_AMPS, "amperes", 1, 0 },
};

/* Clean text has no newline, which leaves the backslash and perhaps the quotation mark. */
static void write_escaped(FILE *stream, const char *text, const char *special)
{
	for (; *text; text++) {
		if (strchr(special, *text))
			fputc('\\', stream);
		fputc(*text, stream);
	}
}

static struct family *family_for(struct page *page, const struct metric *metric)
{
	struct family **link = &page->families;

	while (*link && !streq((*link)->name, metric->name))
		link = &(*link)->next;
	if (*link)
		return *link;

	struct family *family = *link = must(malloc(sizeof(*family)));

	*family = (struct family){
		.name = text_cleaned(metric->name),
		.help = text_cleaned(metric->help),
		.type = metric->type,
		.unit = metric->unit,
	};
	family->stream = must(open_memstream(&family->series, &family->size));
	return family;
}

void page_add(struct page *page, const struct metric *metric, const char *suffix,
	      const char *const *labels, double number)
{
	struct family *family = family_for(page, metric);

	/* One wrong line would cost the whole scrape. */
	if (family->type != metric->type)
		return;
	fprintf(family->stream, "%s%s", metric->name,
		metric->type == METRIC_COUNTER ? "_total" : suffix);
	for (size_t i = 0; labels && labels[i]; i += 2) {
		fprintf(family->stream, "%c%s=\"", i ? ',' : '{', labels[i]);
		write_escaped(family->stream, labels[i + 1], "\\\"");
		fputs(labels[i + 2] ? "\"" : "\"}", family->stream);
	}
	fprintf(family->stream, " %.15g\n", number);
}

static struct convention convention_for(enum gpuc_unit unit)
{
	for (size_t i = 0; i < ARRAY_LENGTH(conventions); i++)
		if (conventions[i].ours == unit)
			return conventions[i];
	return (struct convention){ unit, gpuc_unit_name(unit), 1, 0 };
}

static char *name_for(const char *prefix, const char *counter, const char *unit)
{
	char *name = text_printf("%s%s_%s", prefix, counter, unit);
	size_t length = strlen(prefix) + strlen(counter), suffix = strlen(unit) + 1;

	for (char *letter = name; *letter; letter++)
		*letter = isalnum((unsigned char)*letter) ? (char)tolower(*letter) : '_';

	/* memory.read_bytes ends in its unit already. */
	if (!*unit ||
	    (length > suffix && strncmp(name + length - suffix, name + length, suffix) == 0))
		name[length] = '\0';
	return name;
}

void page_add_value(struct page *page, const char *prefix, const struct gpuc_value *value,
		    enum metric_type type, const char *help, const char *const *labels,
		    double number)
{
	struct convention convention = convention_for(gpuc_value_get_unit(value));
	autofree char *name = name_for(prefix, gpuc_value_get_name(value), convention.unit);
	struct metric metric = { name, type, convention.unit,
				 *help ? help : gpuc_value_get_name(value) };

	page_add(page, &metric, "", labels, number / convention.divisor + convention.offset);
}

static void write_family(const struct family *family, bool open_metrics, FILE *stream)
{
	static const char *const types[] = { "gauge", "counter", "histogram" };
	const char *suffix = family->type == METRIC_COUNTER && !open_metrics ? "_total" : "";

	fprintf(stream, "# HELP %s%s ", family->name, suffix);
	write_escaped(stream, family->help, open_metrics ? "\\\"" : "\\");
	fprintf(stream, "\n# TYPE %s%s %s\n", family->name, suffix, types[family->type]);
	if (open_metrics && *family->unit)
		fprintf(stream, "# UNIT %s %s\n", family->name, family->unit);
	fwrite(family->series, 1, family->size, stream);
}

void page_finish(struct page *page, bool open_metrics, FILE *stream)
{
	for (struct family *family; (family = page->families);) {
		if (fclose(family->stream) != 0)
			out_of_memory();
		write_family(family, open_metrics, stream);
		page->families = family->next;
		free(family->name);
		free(family->help);
		free(family->series);
		free(family);
	}
	if (open_metrics)
		fputs("# EOF\n", stream);
}
