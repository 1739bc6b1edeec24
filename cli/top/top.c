/* SPDX-License-Identifier: MIT */
#include "cli/base/command.h"
#include "cli/live/connect.h"
#include "cli/live/waiting.h"
#include "cli/top/screen.h"
#include "cli/top/view.h"
#include "protocol/util.h"

#define SHORTEST_PERIOD_NS (100 * NS_PER_MS)

static struct {
	const char *device;
	uint64_t period_ns;
} options = { .period_ns = NS_PER_S };

static void handle_keys(struct model *model)
{
	for (enum key key; (key = screen_read_key()) != PRESSED_NOTHING; model->changed = true) {
		if (key == PRESSED_QUIT)
			request_stop();
		else if (key == PRESSED_UP || key == PRESSED_DOWN)
			model_move_selection(model, key == PRESSED_UP ? -1 : 1);
		else if (key == PRESSED_SORT)
			model->order = (model->order + 1) % ORDER_COUNT;
	}
}

static void show(struct model *model)
{
	struct gpuc_client *client = model->monitor.client;
	uint64_t tick_ns = now_ns() + options.period_ns;

	/* A terminal that has hung up is no longer one. */
	for (model->changed = true; !stop_is_wanted() && isatty(STDIN_FILENO);) {
		bool more = take_events(client, model_handle, model);
		uint64_t now = now_ns();

		if (now >= tick_ns) {
			model_tick(model);
			tick_ns = now + options.period_ns;
		}
		handle_keys(model);
		if (model->changed)
			view_draw(model);
		model->changed = false;
		if (!more)
			wait_for(client, STDIN_FILENO,
				 (int)MIN((tick_ns - now) / NS_PER_MS + 1, INT32_MAX));
	}
}

static int start(struct model *model)
{
	struct monitor *monitor = &model->monitor;

	if (!monitor->client || monitor_add_stream(monitor, GPUC_STREAM_FRAMES) != EXIT_SUCCESS ||
	    monitor_add_stream(monitor, GPUC_STREAM_PROCESSES) != EXIT_SUCCESS ||
	    monitor_start(monitor) != EXIT_SUCCESS)
		return EXIT_FAILURE;
	stop_on_signals();
	return screen_open();
}

static int run(char **operands)
{
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return print_error(
			"top needs a terminal; for a script, use 'gpuc sample' or 'gpuc processes'");
	options.period_ns = MAX(options.period_ns, SHORTEST_PERIOD_NS);

	autoclient struct gpuc_client *client = connect_to_daemon();
	struct model model = { .monitor = { .client = client,
					    .device = options.device,
					    .period_ns = options.period_ns } };
	int status = start(&model);

	if (status == EXIT_SUCCESS)
		show(&model);
	screen_close();
	model_release(&model);
	return status;
}

static const struct command_option known_options[] = {
	OPTION_DEVICE(&options.device),
	{ "period", 'p', "TIME", "the time between updates, from 100ms (1s)", parse_duration,
	  &options.period_ns },
	{ 0 },
};

static const struct command command = {
	.name = "top",
	.summary = TOP_SUMMARY,
	.details = "Up and down select a process, s changes the order, and q quits.\n",
	.options = known_options,
	.examples = "  gpuc top\n"
		    "  gpuc top --device 0 --period 200ms\n",
	.run = run,
};

int main(int argc, char **argv)
{
	return command_main(&command, argc, argv);
}
