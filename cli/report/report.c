/* SPDX-License-Identifier: MIT */
#include "cli/report/report.h"

#include "cli/base/command.h"
#include "cli/base/output.h"
#include "protocol/util.h"

static struct {
	const char *output;
	bool json;
	struct filter filter;
} options;

static int write_report(struct analysis *analysis, FILE *stream)
{
	bool has_frames = analysis->run_count && analysis->runs[0]->subject->has_frames;

	if (!has_frames && (options.filter.pid || options.filter.process))
		return recording_lacks(&analysis->recording, &options.filter, "frames");
	if (analysis->run_count == 0 && analysis->gallery.count == 0)
		return recording_lacks(&analysis->recording, &options.filter, "frames or samples");
	if (options.json)
		report_write_json(analysis, stream, false);
	else if (options.output)
		report_write_page(analysis, stream);
	else
		report_print(analysis, stream);
	return 0;
}

static int run_report(char **operands)
{
	struct analysis analysis;
	struct output output;

	if (output_open(&output, options.output, operands[0]) < 0)
		return EXIT_FAILURE;

	int r = analysis_read(&analysis, operands[0], &options.filter);

	if (r == 0)
		r = write_report(&analysis, output.stream);
	analysis_release(&analysis);
	return output_close(&output, r) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command report_command = {
	.name = "report",
	.summary = "Find a recording's stutters and costliest passes",
	.operands = "RECORDING",
	.operands_min = 1,
	.operands_max = 1,
	.options =
		(const struct command_option[]){
			{ "output", 'o', "FILE", "write a web page with plots, not text",
			  parse_text, &options.output },
			OPTION_JSON(&options.json),
			FILTER_OPTIONS(options.filter),
			{ 0 },
		},
	.details =
		"The page is one file that needs no network. A RECORDING of - is standard input.\n",
	.examples = "  gpuc run -o game.jsonl -- ./game\n"
		    "  gpuc report game.jsonl\n"
		    "  gpuc report -o game.html game.jsonl\n",
	.run = run_report,
};
