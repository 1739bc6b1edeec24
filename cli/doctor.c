/* SPDX-License-Identifier: MIT */
#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <grp.h>
#include <libgen.h>
#include <math.h>
#include <stdarg.h>
#include <sys/stat.h>

#include "cli/base/command.h"
#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "cli/live/connect.h"
#include "cli/run/manifest.h"
#include "protocol/util.h"

#define SYSTEM_SOCKET "/run/gpuc/socket"
#define ENABLE_SERVICE "sudo systemctl enable --now gpucd.socket"
#define I386_LOADER "/lib/ld-linux.so.2"
#define SAMPLE_PERIOD_NS (100 * NS_PER_MS)
#define SAMPLE_TIMEOUT_MS 5000

enum verdict {
	WORKS,
	NOTE, /* limited, but not broken */
	BROKEN,
	REMEDY, /* a command or setting that answers the line before */
};

static bool found_a_fault;

PRINTF_LIKE(2) static void say(enum verdict verdict, const char *format, ...)
{
	static const char *const words[] = { "ok", "note", "FAIL", "" };
	static const char *const colors[] = { "\033[32m", "\033[33m", "\033[1;31m", "" };
	bool color = wants_color(stdout);
	char text[2048];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);

	autofree char *clean = text_cleaned(text);

	printf("  %s%-4s%s  %s%s\n", color ? colors[verdict] : "", words[verdict],
	       color ? "\033[0m" : "", verdict == REMEDY ? "  " : "", clean);
	found_a_fault |= verdict == BROKEN;
}

static bool has_system_daemon(void)
{
	return access(SYSTEM_SOCKET, F_OK) == 0;
}

static struct gpuc_client *check_daemon(void)
{
	const char *named = getenv("GPUC_SOCKET");
	autofree char *why = NULL;
	struct gpuc_client *client = try_to_connect(&why);
	const char *socket = client ? gpuc_client_get_socket_path(client) : NULL;

	puts("Daemon");
	if (socket)
		say(WORKS, "answers at %s", socket);
	else
		say(BROKEN, "%s", why ? why : "it left at once");
	if ((named && *named) || (socket && streq(socket, SYSTEM_SOCKET)))
		return client;
	say(NOTE, "without the system service, only your own processes and rights are served");
	say(REMEDY,
	    has_system_daemon() ? "systemctl status gpucd.socket gpucd.service" : ENABLE_SERVICE);
	return client;
}

static void check_render_node(const char *path)
{
	struct stat node;

	if (access(path, R_OK | W_OK) == 0)
		return say(WORKS, "you may open %s", path);
	say(NOTE, "you may not open %s, so your programs cannot use that GPU", path);

	/* Joining root's group is no remedy. */
	const struct group *group =
		stat(path, &node) == 0 && node.st_gid != 0 ? getgrgid(node.st_gid) : NULL;

	if (group)
		say(REMEDY, "sudo usermod -aG %s $USER  # then log in again", group->gr_name);
}

static void check_render_nodes(void)
{
	glob_t found;

	if (glob("/dev/dri/renderD*", 0, NULL, &found) != 0)
		return;
	puts("\nRender nodes");
	for (char **path = found.gl_pathv; *path; path++)
		check_render_node(*path);
	globfree(&found);
}

static void check_manifest(const char *manifest)
{
	autofree char *library = manifest_read_library(manifest);
	void *handle = library ? dlopen(library, RTLD_NOW) : NULL;

	if (handle) {
		say(WORKS, "%s loads", library);
		dlclose(handle);
		return;
	}
	if (library)
		say(BROKEN, "%s names a library that does not load: %s", manifest, dlerror());
	else
		say(BROKEN, "%s is damaged", manifest);
	say(REMEDY, "remove that file, and install gpucd again");
}

static void check_loader(void)
{
	void *loader = dlopen("libvulkan.so.1", RTLD_LAZY);

	if (loader) {
		dlclose(loader);
		return;
	}
	say(BROKEN, "the Vulkan loader is missing, so no program has frames");
	say(REMEDY, "sudo apt install libvulkan1");
}

static void check_layer(void)
{
	autofree char *found_anyway = manifest_find(NATIVE_BITS);
	const char *enabled = getenv("GPUC_ENABLE");

	puts("\nVulkan layer");
	check_loader();
	manifest_make_findable();

	autofree char *manifest = manifest_find(NATIVE_BITS), *narrow = manifest_find(32);

	if (!manifest) {
		say(BROKEN, "there is no manifest in " DATADIR "/vulkan/implicit_layer.d");
		say(REMEDY, "make install");
		return;
	}
	check_manifest(manifest);
	if (!found_anyway) {
		say(NOTE, "the loader finds it only under 'gpuc run'");
		say(REMEDY, "export XDG_DATA_DIRS='%s'", getenv("XDG_DATA_DIRS"));
	}
	if (!narrow && access(I386_LOADER, F_OK) == 0) {
		say(NOTE, "no 32-bit build is installed, so 32-bit programs have no frames");
		say(REMEDY, "sudo apt install gpucd-libs:i386");
	}
	if (getenv("GPUC_DISABLE")) {
		say(NOTE, "GPUC_DISABLE turns it off, except under 'gpuc run'");
		say(REMEDY, "unset GPUC_DISABLE");
	} else if (enabled && streq(enabled, "1")) {
		say(WORKS, "it is on for programs started from here");
	} else {
		say(NOTE, "it is on only with GPUC_ENABLE=1 or 'gpuc run'; for the whole desktop:");
		say(REMEDY, "mkdir -p ~/.config/environment.d");
		say(REMEDY, "ln -s " DATADIR "/gpucd/60-gpuc.conf ~/.config/environment.d/");
	}
}

static void judge_values(const char *subject, const struct gpuc_values *values)
{
	const struct gpuc_value *value, *worst = NULL;
	size_t measured = 0;

	for (size_t i = 0; (value = gpuc_values_get(values, i)); i++) {
		if (!isnan(gpuc_value_get_number(value)))
			measured++;
		else if (!worst || gpuc_value_get_status(value) > gpuc_value_get_status(worst))
			worst = value;
	}
	if (!worst || (measured > 0 && gpuc_value_get_status(worst) <= GPUC_STATUS_UNSUPPORTED))
		return say(WORKS, "%s: read %zu", subject, measured);

	enum gpuc_status status = gpuc_value_get_status(worst);

	say(status == GPUC_STATUS_FAILED && measured == 0 ? BROKEN : NOTE,
	    "%s: read %zu of %zu; %s is %s", subject, measured, gpuc_values_get_count(values),
	    gpuc_value_get_name(worst), gpuc_status_name(status));
	if (status == GPUC_STATUS_BUSY)
		say(REMEDY, "close the other profiler or gpucd that holds this GPU");
	else if (status == GPUC_STATUS_FAILED && has_system_daemon())
		say(REMEDY, "journalctl --unit 'gpucd*'");
	else if (status == GPUC_STATUS_UNSUPPORTED)
		say(REMEDY, has_system_daemon()
				    ? "journalctl --unit 'gpucd*'  # the driver may have refused"
				    : ENABLE_SERVICE "  # the driver may want privilege");
}

/* Takes the second sample, since rates have no number in the first. */
static void try_reading(struct gpuc_client *client, const char *device, const char *subject,
			const char *counters)
{
	autorequest struct gpuc_request *request =
		must(make_request(GPUC_STREAM_SAMPLES, device, counters, 0));
	struct gpuc_session *session;
	const struct gpuc_event *event = NULL;
	int samples = 0;

	gpuc_request_set_period_ns(request, SAMPLE_PERIOD_NS);

	int r = gpuc_session_open(client, request, &session);

	if (r < 0)
		return say(r == -EACCES ? NOTE : BROKEN, "%s: %s", subject,
			   gpuc_client_get_error(client));
	while (samples < 2 && gpuc_client_next_event(client, SAMPLE_TIMEOUT_MS, &event) > 0)
		samples += gpuc_event_get_type(event) == GPUC_EVENT_SAMPLE;
	if (samples == 2)
		judge_values(subject, gpuc_event_get_values(event));
	else
		say(BROKEN, "%s: no sample came within %d s", subject, SAMPLE_TIMEOUT_MS / 1000);
	gpuc_session_free(session);
}

struct abilities {
	bool sensors, frames, processes;
	const struct gpuc_counter *hardware; /* the least intrusive of its restricted counters */
};

static bool is_intrusive(const struct gpuc_counter *counter)
{
	return gpuc_counter_get_flags(counter) &
	       (GPUC_COUNTER_PINS_CLOCKS | GPUC_COUNTER_EXCLUSIVE);
}

static struct abilities abilities_of(const struct gpuc_list *counters)
{
	struct abilities abilities = { 0 };
	const struct gpuc_counter *counter;

	for (size_t i = 0; (counter = gpuc_list_get_counter(counters, i)); i++) {
		uint32_t flags = gpuc_counter_get_flags(counter);

		abilities.sensors |= (flags & GPUC_COUNTER_SENSOR) != 0;
		abilities.frames |= streq(gpuc_counter_get_source(counter), "vulkan");
		abilities.processes |= gpuc_counter_get_scope(counter) == GPUC_SCOPE_PROCESS;
		if ((flags & GPUC_COUNTER_RESTRICTED) &&
		    (!abilities.hardware || is_intrusive(abilities.hardware)))
			abilities.hardware = counter;
	}
	return abilities;
}

static void check_device(struct gpuc_client *client, const char *id)
{
	autolist struct gpuc_list *counters = NULL;

	if (gpuc_client_list_counters(client, id, &counters) < 0)
		return say(BROKEN, "%s", gpuc_client_get_error(client));

	struct abilities abilities = abilities_of(counters);

	say(abilities.frames ? WORKS : NOTE, "frames: %s Vulkan driver offers its counters",
	    abilities.frames ? "a" : "no");
	if (abilities.sensors)
		try_reading(client, id, "sensors", NULL);
	else
		say(NOTE, "sensors: its driver shows none");
	say(abilities.processes ? WORKS : NOTE, "use by process: %s",
	    abilities.processes ? "offered" : "its driver reports none");
	if (!abilities.hardware)
		say(NOTE, "hardware counters for the whole device: none offered");
	else if (is_intrusive(abilities.hardware))
		say(NOTE,
		    "hardware counters: offered, but not tried, since that would disturb the GPU");
	else
		try_reading(client, id, "hardware counters",
			    gpuc_counter_get_name(abilities.hardware));
}

static void check_devices(struct gpuc_client *client)
{
	autolist struct gpuc_list *devices = NULL;
	const struct gpuc_device *device;

	if (gpuc_client_list_devices(client, &devices) < 0)
		return say(BROKEN, "%s", gpuc_client_get_error(client));
	if (gpuc_list_get_count(devices) == 0) {
		say(BROKEN, "it found no GPU, not even a software one");
		say(REMEDY, "sudo apt install mesa-vulkan-drivers  # or your GPU's own driver");
	}
	for (size_t i = 0; (device = gpuc_list_get_device(devices, i)); i++) {
		printf("\nGPU %zu: %s (%s)\n", i, gpuc_device_get_name(device),
		       gpuc_device_get_id(device));
		check_device(client, gpuc_device_get_id(device));
	}
}

/* A Flatpak app sees no file of the host's /usr, but its loader looks in the app's own data. */
static void explain_layer_copy(void)
{
	autofree char *manifest = manifest_find(NATIVE_BITS);
	autofree char *library = manifest ? manifest_read_library(manifest) : NULL;
	const char *name = library ? strrchr(library, '/') : NULL;

	if (!name)
		return;
	say(NOTE, "and give it a copy of the layer, again after each upgrade of gpucd:");
	say(REMEDY, "to=~/.var/app/APP/data/vulkan/implicit_layer.d && mkdir -p \"$to\"");
	say(REMEDY, "cp '%s' \"$to\"", library);
	say(REMEDY, "sed 's|%.*s|.|' '%s' >\"$to/gpuc.json\"", (int)(name - library), library,
	    manifest);
}

/* They get the folder, because a restart of the daemon replaces the socket. */
static void explain_sandboxes(const char *socket)
{
	autofree char *copy = text_cleaned(socket);
	const char *folder = dirname(copy);

	puts("\nSandboxes, which must be given the daemon's socket");
	say(NOTE, "in Steam, set a game's launch options to:");
	say(REMEDY,
	    "GPUC_ENABLE=1 GPUC_SOCKET='%s' PRESSURE_VESSEL_FILESYSTEMS_RW='%s' %%command%%",
	    socket, folder);
	say(NOTE, "for a Flatpak app, with its id in place of APP, run:");
	say(REMEDY,
	    "flatpak override --user --env=GPUC_ENABLE=1 --env=GPUC_SOCKET='%s' --filesystem='%s' APP",
	    socket, folder);
	explain_layer_copy();
}

static int run(char **operands)
{
	autoclient struct gpuc_client *client = check_daemon();

	if (client)
		check_devices(client);
	check_render_nodes();
	check_layer();
	if (client && gpuc_client_get_socket_path(client))
		explain_sandboxes(gpuc_client_get_socket_path(client));
	return found_a_fault ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "Say what works on this machine, and how to fix the rest",
	.details = "It changes nothing. It exits with 1 if a line says FAIL.\n",
	.options = (const struct command_option[]){ { 0 } },
	.examples = "  gpuc doctor\n",
	.run = run,
};
