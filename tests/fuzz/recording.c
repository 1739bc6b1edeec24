/* SPDX-License-Identifier: MIT */
#include "cli/compare/comparison.h"
#include "cli/export/export.h"
#include "cli/heatmap/heatmap.h"
#include "cli/report/report.h"
#include "tests/fuzz/fuzz.h"

static void show(struct analysis *analysis)
{
	struct comparison comparison = { 0 };

	report_print(analysis, stdout);
	report_write_json(analysis, stdout, false);
	for (size_t i = 0; i < analysis->run_count; i++)
		comparison_add_run(&comparison, i % 2, analysis->runs[i]);
	if (comparison.count)
		comparison_sort(&comparison);
	comparison_release(&comparison);
	report_write_json(analysis, stdout, true);
	if (analysis->gallery.count)
		heatmap_print(analysis->gallery.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct export export = { fuzz_file(data, size), .stream = stdout };
	struct analysis analysis;

	if (analysis_read(&analysis, export.path, &export.filter) == 0) {
		show(&analysis);
		export_csv(&export);
		export_presentmon(&export);
		export_trace(&export);
	}
	analysis_release(&analysis);
	return 0;
}
