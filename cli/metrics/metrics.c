/* SPDX-License-Identifier: MIT */
#include <math.h>

#include "cli/base/command.h"
#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "cli/live/connect.h"
#include "cli/live/monitor.h"
#include "cli/live/waiting.h"
#include "cli/metrics/histograms.h"
#include "cli/metrics/server.h"
#include "protocol/util.h"

static struct {
	const char *listen, *device;
	char *counters;
	uint64_t period_ns;
	bool frames, cgroups;
} options = { .listen = DEFAULT_HOST ":" DEFAULT_PORT, .period_ns = 5 * NS_PER_S };

struct exporter {
	struct monitor monitor;
	struct histograms histograms;
	struct server server;
};

/* A GPU's data: the running total of each counter of one session. */
struct totals {
	const struct gpuc_session *session;
	size_t count;
	double sums[];
};

static void add_to_totals(struct monitored_gpu *gpu)
{
	size_t count = gpuc_list_get_count(gpuc_session_get_counters(gpu->session));
	struct totals *totals = gpu->data;

	if (!totals || totals->session != gpu->session || totals->count != count) {
		free(totals);
		gpu->data = totals = must(calloc(1, sizeof(*totals) + count * sizeof(double)));
		totals->session = gpu->session;
		totals->count = count;
	}
	for (size_t i = 0; i < count; i++) {
		double number = gpuc_value_get_number(kept_values_get(&gpu->latest, i));

		if (!isnan(number))
			totals->sums[i] += number;
	}
}

static void publish_value(struct page *page, const struct monitored_gpu *gpu, size_t index)
{
	static const struct metric unmeasured = { "gpuc_unmeasured", METRIC_GAUGE, "",
						  "A counter has no series now, for this reason" };
	const struct gpuc_counter *counter =
		gpuc_list_get_counter(gpuc_session_get_counters(gpu->session), index);
	const struct gpuc_value *value = kept_values_get(&gpu->latest, index);
	const struct totals *totals = gpu->data;
	bool adds_up = gpuc_counter_get_combine(counter) == GPUC_COMBINE_SUM;
	double number = gpuc_value_get_number(value);

	if (isnan(number))
		page_add(page, &unmeasured, "",
			 LABELS("device", gpu->id, "counter", gpuc_value_get_name(value), "status",
				gpuc_status_name(gpuc_value_get_status(value))),
			 1);
	else
		page_add_value(page, "gpuc_", value, adds_up ? METRIC_COUNTER : METRIC_GAUGE,
			       gpuc_counter_get_description(counter), LABELS("device", gpu->id),
			       adds_up ? totals->sums[index] : number);
}

static void publish_gpu(struct page *page, const struct monitored_gpu *gpu)
{
	static const struct metric info = { "gpuc_device_info", METRIC_GAUGE, "",
					    "A GPU's name and driver" };

	page_add(page, &info, "",
		 LABELS("device", gpu->id, "name", gpu->name, "driver", gpu->driver), 1);
	for (size_t i = 0; kept_values_get(&gpu->latest, i); i++)
		publish_value(page, gpu, i);
}

static void publish_cgroup(struct page *page, const struct usage_row *row)
{
	const struct gpuc_value *value;

	for (size_t i = 0; (value = kept_values_get(&row->values, i)); i++) {
		autofree char *help = text_printf("%s, summed over a cgroup's processes",
						  gpuc_value_get_name(value));
		double number = gpuc_value_get_number(value);

		if (!isnan(number))
			page_add_value(page, "gpuc_cgroup_", value, METRIC_GAUGE, help,
				       LABELS("device", row->device, "cgroup", row->cgroup),
				       number);
	}
}

static void scrape(void *data, bool open_metrics, FILE *stream)
{
	static const struct metric up = { "gpuc_up", METRIC_GAUGE, "",
					  "Whether the exporter is connected to gpucd" };
	struct exporter *exporter = data;
	struct monitor *monitor = &exporter->monitor;
	bool connected = gpuc_client_is_connected(monitor->client);
	struct page page = { 0 };

	monitor_expire(monitor);
	page_add(&page, &up, "", NULL, connected);
	for (size_t i = 0; connected && i < monitor->gpu_count; i++)
		publish_gpu(&page, &monitor->gpus[i]);
	for (size_t i = 0; connected && i < monitor->usage.count; i++)
		publish_cgroup(&page, &monitor->usage.items[i]);
	if (options.frames)
		histograms_publish(&exporter->histograms, &page);
	page_finish(&page, open_metrics, stream);
}

static void handle(const struct gpuc_event *event, void *data)
{
	struct exporter *exporter = data;

	if (gpuc_event_get_frame(event))
		histograms_add(&exporter->histograms, gpuc_event_get_frame(event));
	if (gpuc_event_get_session(event) == exporter->monitor.frames.session)
		exporter->histograms.lost += gpuc_event_get_lost_count(event);

	struct monitored_gpu *gpu = monitor_handle(&exporter->monitor, event);

	if (gpu)
		add_to_totals(gpu);
}

static int serve(struct exporter *exporter)
{
	struct monitor *monitor = &exporter->monitor;
	struct server *server = &exporter->server;

	if (options.frames && monitor_add_stream(monitor, GPUC_STREAM_FRAMES) != EXIT_SUCCESS)
		return EXIT_FAILURE;
	if (options.cgroups && monitor_add_stream(monitor, GPUC_STREAM_CGROUPS) != EXIT_SUCCESS)
		return EXIT_FAILURE;
	if (monitor_start(monitor) != EXIT_SUCCESS)
		return EXIT_FAILURE;
	stop_on_signals();
	if (server_start(server, options.listen) != EXIT_SUCCESS)
		return EXIT_FAILURE;

	while (!stop_is_wanted()) {
		bool more = take_events(monitor->client, handle, exporter);

		server_dispatch(server);
		if (!more)
			wait_for(monitor->client, server_get_fd(server),
				 server_get_timeout_ms(server));
	}
	return EXIT_SUCCESS;
}

static int run(char **operands)
{
	autoclient struct gpuc_client *client = connect_to_daemon();
	struct exporter exporter = {
		.monitor = { .client = client,
			     .device = options.device,
			     .counters = options.counters,
			     .period_ns = options.period_ns },
		.server = { .scrape = scrape, .data = &exporter },
	};
	int status = client ? serve(&exporter) : EXIT_FAILURE;

	server_stop(&exporter.server);
	histograms_release(&exporter.histograms);
	monitor_release(&exporter.monitor);
	return status;
}

static const struct command_option known_options[] = {
	{ "listen", 'l', "ADDRESS",
	  "HOST:PORT, or :PORT for all (" DEFAULT_HOST ":" DEFAULT_PORT ")", parse_text,
	  &options.listen },
	OPTION_COUNTERS(&options.counters),
	OPTION_DEVICE(&options.device),
	{ "period", 'p', "TIME", "the time between samples (5s)", parse_duration,
	  &options.period_ns },
	{ "frames", 0, NULL, "add frame-time histograms, by process name", parse_flag,
	  &options.frames },
	{ "cgroups", 0, NULL, "add use by cgroup", parse_flag, &options.cgroups },
	{ 0 },
};

static const struct command command = {
	.name = "metrics",
	.summary = METRICS_SUMMARY,
	.details = "Anyone who can reach the address can read them. --frames and --cgroups reveal\n"
		   "what users run.\n",
	.options = known_options,
	.examples = "  gpuc metrics &\n"
		    "  curl " DEFAULT_HOST ":" DEFAULT_PORT "/metrics\n",
	.run = run,
};

int main(int argc, char **argv)
{
	return command_main(&command, argc, argv);
}
