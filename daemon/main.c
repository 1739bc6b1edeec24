/* SPDX-License-Identifier: MIT */
/* The daemon's life: start-up, signals, systemd's watchdog, and leaving when idle. */
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include "daemon/core.h"
#include "daemon/hotplug.h"
#include "daemon/listener.h"
#include "daemon/log.h"
#include "daemon/options.h"

#define IDLE_EXIT_NS (30 * NS_PER_S)
#define FIRST_CLIENT_PATIENCE_NS (10 * NS_PER_S)
#define TRANSIENT_LINGER_NS (200 * NS_PER_MS) /* lets the next command of a script use it too */

static const int handled_signals[] = { SIGINT, SIGTERM, SIGHUP };

struct daemon {
	struct options options;
	uv_loop_t loop;
	uv_signal_t signals[ARRAY_LENGTH(handled_signals)];
	struct timer *idle_timer, *watchdog_timer;
	uint64_t watchdog_interval_ns;
	struct core *core;
	struct listener *listener;
	struct bus *bus;
	struct hotplug *hotplug;
	int status;
};

static int load_settings(const struct options *options, struct settings *settings)
{
	const char *path = options->config ? options->config : SETTINGS_PATH;
	char error[TEXT_SIZE];
	int r = settings_load(path, settings, error, sizeof(error));

	if (r == -ENOENT && !options->config) {
		*settings = default_settings;
		return 0;
	}
	if (r < 0)
		log_error("%s", error);
	return r;
}

/* A file with a mistake leaves the settings as they are. */
static void reload(struct daemon *daemon)
{
	struct settings settings;

	sd_notifyf(false, "RELOADING=1\nMONOTONIC_USEC=%ju", (uintmax_t)(now_ns() / NS_PER_US));
	if (load_settings(&daemon->options, &settings) == 0) {
		core_set_settings(daemon->core, &settings);
		log_info("settings reloaded");
	}
	sd_notify(false, "READY=1");
}

static void on_signal(uv_signal_t *handle, int signal)
{
	if (signal == SIGHUP)
		reload(handle->data);
	else
		uv_stop(handle->loop);
}

static void on_idle(void *data)
{
	uv_stop(&((struct daemon *)data)->loop);
}

/* A program under the layer keeps the service, which it would start again, but not a user's own. */
static void on_settled(void *data)
{
	struct daemon *daemon = data;
	const struct core *core = daemon->core;
	bool transient = daemon->options.transient;

	if (core->client_count > 0 || (!transient && core->program_count > 0))
		timer_stop(daemon->idle_timer);
	else if (!transient)
		timer_hasten(daemon->idle_timer, now_ns() + IDLE_EXIT_NS);
	else if (core->has_had_client)
		timer_hasten(daemon->idle_timer, now_ns() + TRANSIENT_LINGER_NS);
	else
		timer_hasten(daemon->idle_timer, now_ns() + FIRST_CLIENT_PATIENCE_NS);
}

static void on_watchdog(void *data)
{
	struct daemon *daemon = data;

	sd_notify(false, "WATCHDOG=1");
	timer_set(daemon->watchdog_timer, now_ns() + daemon->watchdog_interval_ns);
}

static void on_bus_lost(void *data)
{
	struct daemon *daemon = data;

	log_warning("the bus has gone");
	if (daemon->options.bus_required) {
		daemon->status = EXIT_FAILURE;
		uv_stop(&daemon->loop);
	}
}

static int join_bus(struct daemon *daemon)
{
	const struct options *options = &daemon->options;

	if (options->bus == BUS_NONE)
		return 0;

	int r = bus_new(&daemon->loop, daemon->core, options->bus, on_bus_lost, daemon,
			&daemon->bus);

	if (r < 0 && !options->transient)
		log_message(options->bus_required ? LOG_ERR : LOG_WARNING, "not on the %s bus: %s",
			    options->bus == BUS_SYSTEM ? "system" : "session",
			    r == -EEXIST ? "another gpucd has the name" : strerror(-r));
	return options->bus_required ? r : 0;
}

static int open_socket(struct daemon *daemon)
{
	int r = listener_new(daemon->core, daemon->options.socket, &daemon->listener);

	if (r < 0 && !(r == -EADDRINUSE && daemon->options.transient))
		log_error("cannot listen at %s: %s", daemon->options.socket,
			  r == -EADDRINUSE ? "another gpucd is running there" : strerror(-r));
	return r;
}

static void announce_ready(struct daemon *daemon)
{
	const struct options *options = &daemon->options;
	uint64_t watchdog_us;

	if (options->ready_fd >= 0) {
		if (write(options->ready_fd, "\n", 1) < 0)
			log_warning("cannot write to --ready-fd: %s", strerror(errno));
		close(options->ready_fd);
	}

	/* It outlives the command that started it, so it must not hold that command's stderr. */
	if (options->transient) {
		autoclose int null = open("/dev/null", O_WRONLY | O_CLOEXEC);

		dup2(null, STDERR_FILENO);
	}

	sd_notify(false, "READY=1");
	if (sd_watchdog_enabled(true, &watchdog_us) > 0) {
		daemon->watchdog_interval_ns = watchdog_us * NS_PER_US / 2;
		on_watchdog(daemon);
	}
}

static int start(struct daemon *daemon)
{
	const struct options *options = &daemon->options;
	struct settings settings;
	int r = load_settings(options, &settings);

	if (r < 0)
		return r;

	daemon->idle_timer = timer_new(&daemon->loop, on_idle, daemon);
	daemon->watchdog_timer = timer_new(&daemon->loop, on_watchdog, daemon);
	if (!daemon->idle_timer || !daemon->watchdog_timer ||
	    core_new(&daemon->loop, &settings, options->sysroot, options->serves_everyone,
		     &daemon->core) < 0) {
		log_error("out of memory");
		return -ENOMEM;
	}
	if (options->transient || options->exit_when_idle) {
		daemon->core->settled = on_settled;
		daemon->core->settled_data = daemon;
	}

	r = open_socket(daemon);
	if (r == 0)
		r = join_bus(daemon);
	if (r < 0)
		return r;
	if (!options->sysroot)
		daemon->hotplug = hotplug_new(daemon->core);
	announce_ready(daemon);
	return 0;
}

static void stop(struct daemon *daemon)
{
	sd_notify(false, "STOPPING=1");
	listener_free(daemon->listener);
	bus_free(daemon->bus);
	hotplug_free(daemon->hotplug);
	core_free(daemon->core);
	timer_free(daemon->idle_timer);
	timer_free(daemon->watchdog_timer);
	for (size_t i = 0; i < ARRAY_LENGTH(daemon->signals); i++)
		uv_close((uv_handle_t *)&daemon->signals[i], NULL);
	uv_run(&daemon->loop, UV_RUN_DEFAULT);
	uv_loop_close(&daemon->loop);
}

static void prepare_process(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	signal(SIGPIPE, SIG_IGN);
}

int main(int argc, char **argv)
{
	struct daemon daemon = { .status = EXIT_SUCCESS };

	options_parse(&daemon.options, argc, argv);
	prepare_process();

	int r = uv_loop_init(&daemon.loop);

	if (r < 0) {
		log_error("cannot make an event loop: %s", uv_strerror(r));
		return EXIT_FAILURE;
	}
	for (size_t i = 0; i < ARRAY_LENGTH(daemon.signals); i++) {
		uv_signal_init(&daemon.loop, &daemon.signals[i]);
		daemon.signals[i].data = &daemon;
		uv_signal_start(&daemon.signals[i], on_signal, handled_signals[i]);
	}

	r = start(&daemon);
	if (r == 0)
		uv_run(&daemon.loop, UV_RUN_DEFAULT);
	else if (r != -EADDRINUSE || !daemon.options.transient)
		daemon.status = EXIT_FAILURE;
	stop(&daemon);
	return daemon.status;
}
