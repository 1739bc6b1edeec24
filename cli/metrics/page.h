/* SPDX-License-Identifier: MIT */
/* One scrape's text, in OpenMetrics 1.0 or Prometheus' older format. Series come in any order. */
#pragma once

#include <gpuc.h>
#include <stdio.h>

enum metric_type {
	METRIC_GAUGE,
	METRIC_COUNTER,
	METRIC_HISTOGRAM,
};

struct metric {
	const char *name; /* without a counter's "_total" */
	enum metric_type type;
	const char *unit; /* which ends the name, or "" */
	const char *help;
};

/* Empty when zeroed. */
struct page {
	struct family *families;
};

/* Pairs of a name and a value. */
#define LABELS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* The suffix is a histogram's "_bucket", "_sum" or "_count", or else "". Labels may be NULL. */
void page_add(struct page *page, const struct metric *metric, const char *suffix,
	      const char *const *labels, double number);

/* Adds a value under Prometheus' names and units: "gpu.busy" as PREFIXgpu_busy_ratio. */
void page_add_value(struct page *page, const char *prefix, const struct gpuc_value *value,
		    enum metric_type type, const char *help, const char *const *labels,
		    double number);

/* Writes the page, and leaves it empty. */
void page_finish(struct page *page, bool open_metrics, FILE *stream);
