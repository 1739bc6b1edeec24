/* SPDX-License-Identifier: MIT */
#include "cli/export/export.h"

#include <strings.h>

#include "cli/base/command.h"
#include "cli/base/output.h"
#include "protocol/util.h"

#define FORMAT_NAMES "csv, presentmon, presentmon-v2 or trace"

static struct {
	int (*format)(const struct export *export);
	const char *output;
	struct filter filter;
} options;

static const char *parse_format(const char *text, void *target)
{
	static const struct {
		const char *name;
		int (*write)(const struct export *export);
	} formats[] = {
		{ "csv", export_csv },
		{ "presentmon", export_presentmon },
		{ "presentmon-v2", export_presentmon_v2 },
		{ "trace", export_trace },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
		if (strcasecmp(text, formats[i].name) == 0) {
			options.format = formats[i].write;
			return NULL;
		}
	}
	return FORMAT_NAMES;
}

static int run_export(char **operands)
{
	struct output output;

	if (!options.format) {
		const char *suffix = options.output ? strrchr(options.output, '.') : NULL;

		options.format =
			suffix && strcasecmp(suffix, ".json") == 0 ? export_trace : export_csv;
	}
	if (output_open(&output, options.output, operands[0]) < 0)
		return EXIT_FAILURE;

	const struct export export = { operands[0], options.filter, output.stream };

	return output_close(&output, options.format(&export)) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command export_command = {
	.name = "export",
	.summary = "Convert a recording for a spreadsheet, PresentMon's tools or Perfetto",
	.operands = "RECORDING",
	.operands_min = 1,
	.operands_max = 1,
	.options =
		(const struct command_option[]){
			{ "format", 'f', "FORMAT", FORMAT_NAMES, parse_format, NULL },
			{ "output", 'o', "FILE", "write to this file, not standard output",
			  parse_text, &options.output },
			FILTER_OPTIONS(options.filter),
			{ 0 },
		},
	.details =
		"Without --format, it writes a trace to a FILE that ends in .json, and else csv.\n"
		"A RECORDING of - is standard input.\n",
	.examples = "  gpuc export --format csv game.jsonl > game.csv\n"
		    "  gpuc export --format trace -o game.json game.jsonl\n",
	.run = run_export,
};
