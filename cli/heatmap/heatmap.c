/* SPDX-License-Identifier: MIT */
#include "cli/heatmap/heatmap.h"

#include <fnmatch.h>
#include <math.h>
#include <strings.h>

#include "cli/base/command.h"
#include "cli/base/decimal.h"
#include "cli/base/output.h"
#include "cli/base/print.h"
#include "protocol/util.h"

#define CHOICES_MAX 8

/* The first few values that an option could take. */
struct choices {
	char names[CHOICES_MAX][NAME_SIZE];
	size_t count;
	bool more;
};

struct search {
	struct gallery gallery;
	struct choices frames, passes, counters;
	bool matched;
};

static struct {
	const char *output, *pass, *counter;
	double frame, layer; /* NaN for any */
	struct filter filter;
} options = { .frame = NAN, .layer = NAN };

static const char *parse_index(const char *text, void *target)
{
	uint64_t index = 0;

	if (!streq(text, "0") && parse_count(text, &index))
		return "a whole number from 0";
	*(double *)target = (double)index;
	return NULL;
}

static void note_choice(struct choices *choices, const char *name)
{
	for (size_t i = 0; i < choices->count; i++)
		if (streq(choices->names[i], name))
			return;
	if (choices->count < CHOICES_MAX)
		snprintf(choices->names[choices->count++], NAME_SIZE, "%s", name);
	else
		choices->more = true;
}

static struct phrase list_choices(const struct choices *choices)
{
	struct phrase phrase = { "" };
	char *end = phrase.text;
	size_t i = 0;

	for (; i < choices->count; i++) {
		if (end - phrase.text + strlen(choices->names[i]) + sizeof(", , ...") >
		    sizeof(phrase.text))
			break;
		end = stpcpy(stpcpy(end, i ? ", " : ""), choices->names[i]);
	}
	stpcpy(end, choices->more || i < choices->count ? ", ..." : "");
	return phrase;
}

static bool matches(const char *pattern, const char *name)
{
	return !pattern || strcasecmp(pattern, name) == 0 ||
	       fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

static void consider(void *data, const struct grid *grid)
{
	struct search *search = data;
	char frame[DECIMAL_SIZE] = "";

	format_decimal(frame, grid->frame_index);
	note_choice(&search->frames, frame);
	note_choice(&search->passes, grid->pass);
	note_choice(&search->counters, grid->counter->name);
	if (!islessgreater(options.frame, grid->frame_index) &&
	    !islessgreater(options.layer, grid->layer) && matches(options.pass, grid->pass) &&
	    matches(options.counter, grid->counter->name)) {
		search->matched = true;
		gallery_offer(&search->gallery, grid);
	}
}

static int explain_absence(const struct recording *recording, const struct search *search)
{
	bool filtered = options.filter.pid || options.filter.process || options.filter.device;

	if (search->matched)
		return -print_error("the grids of %s that match are all zeros, which means no data",
				    recording->name);
	if (search->frames.count == 0 && recording->skipped_passes)
		return -print_error(
			"%s holds no regions, since its passes could not be measured: %s",
			recording->name, recording->skip_reason);
	if (search->frames.count == 0)
		return recording_lacks(
			recording, &options.filter,
			filtered
				? "regions"
				: "regions: record with --regions, on a GPU that counts by region");
	return -print_error("no grid of %s matches; it has frames %s; passes %s; counters %s",
			    recording->name, list_choices(&search->frames).text,
			    list_choices(&search->passes).text,
			    list_choices(&search->counters).text);
}

static void print_choices(const char *option, const struct choices *choices)
{
	if (choices->count > 1)
		printf("%-10s %s\n", option, list_choices(choices).text);
}

static int show(const struct search *search, FILE *stream)
{
	if (options.output) {
#ifdef HAVE_CAIRO
		return heatmap_write_png(search->gallery.items, stream);
#else
		return -print_error(
			"this gpuc was built without cairo, so it cannot write a picture");
#endif
	}
	heatmap_print(search->gallery.items);
	if (search->frames.count + search->passes.count + search->counters.count > 3)
		puts("\nTo see another, choose:");
	print_choices("--frame", &search->frames);
	print_choices("--pass", &search->passes);
	print_choices("--counter", &search->counters);
	return 0;
}

static int run_heatmap(char **operands)
{
	static const struct visitor visitor = { .grid = consider };
	struct search search = { 0 };
	struct recording recording;
	struct output output;

	if (output_open(&output, options.output, operands[0]) < 0)
		return EXIT_FAILURE;

	int r = recording_read(&recording, operands[0], &options.filter, &visitor, &search);

	if (r == 0)
		r = search.gallery.count ? show(&search, output.stream)
					 : explain_absence(&recording, &search);
	gallery_release(&search.gallery);
	recording_release(&recording);
	return output_close(&output, r) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static const struct command command = {
	.name = "heatmap",
	.summary = HEATMAP_SUMMARY,
	.operands = "RECORDING",
	.operands_min = 1,
	.operands_max = 1,
	.options =
		(const struct command_option[]){
			{ "output", 'o', "FILE", "write a PNG picture, and draw nothing here",
			  parse_text, &options.output },
			{ "frame", 0, "INDEX", "this frame, not the costliest", parse_index,
			  &options.frame },
			{ "pass", 0, "LABEL", "this pass, not the costliest", parse_text,
			  &options.pass },
			{ "layer", 0, "INDEX", "this layer of the pass, not the costliest",
			  parse_index, &options.layer },
			{ "counter", 'c', "NAME", "this counter, not the nearest to time",
			  parse_text, &options.counter },
			FILTER_OPTIONS(options.filter),
			{ 0 },
		},
	.details =
		"The recording must have been made with --regions. LABEL and NAME may be globs.\n",
	.examples = "  gpuc heatmap game.jsonl\n"
		    "  gpuc heatmap --pass scene --counter '*warps' -o scene.png game.jsonl\n",
	.run = run_heatmap,
};

int main(int argc, char **argv)
{
	return command_main(&command, argc, argv);
}
