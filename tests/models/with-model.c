/* SPDX-License-Identifier: MIT */
/* Runs a command and its children on a driver model. See docs/testing.md. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "protocol/util.h"
#include "tests/models/choice.h"
#include "tests/models/gpu.h"

#define EXIT_USAGE 2
#define EXIT_RULE_BROKEN 99
#define MAX_REPORTED 20
#define LAYERS "vulkan/explicit_layer.d"
#define MANIFEST "vulkan/explicit_layer.d/model.json"

static const char usage[] = "usage: with-model NAME[:VARIANT,...] COMMAND...\n"
			    "       with-model --state | --set [VARIANT,...]   (under a model)\n";

static const char manifest[] =
	"{\"file_format_version\": \"1.2.0\", \"layer\": {\"name\": \"" MODEL_LAYER "\",\n"
	"\"type\": \"GLOBAL\", \"api_version\": \"1.4.0\", \"implementation_version\": \"1\",\n"
	"\"description\": \"A driver model, for tests\",\n"
	"\"library_path\": \"" BUILDDIR "/tests/models/.libs/libmodel.so\"}}\n";

static char folder[] = "/tmp/gpuc-model.XXXXXX";

/* Valid until the next call. */
static const char *in_folder(const char *name)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	return path;
}

static void remove_folder(void)
{
	static const char *const names[] = { MANIFEST, LAYERS, "vulkan", "broken", "gpu", "" };

	for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
		remove(in_folder(names[i]));
}

/* Open to all, since tests run parts as other users. */
static int create(const char *path)
{
	mode_t mask = umask(0);
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);

	umask(mask);
	return fd;
}

static void create_folder(void)
{
	if (!mkdtemp(folder) || chmod(folder, 0755) < 0)
		err(EXIT_FAILURE, "cannot create %s", folder);
	atexit(remove_folder);

	mode_t mask = umask(022);

	mkdir(in_folder("vulkan"), 0755);
	mkdir(in_folder(LAYERS), 0755);
	umask(mask);

	autoclose int log = create(in_folder("broken"));
	autoclose int json = create(in_folder(MANIFEST));

	if (log < 0 || json < 0 || fchmod(json, 0644) < 0 || dprintf(json, "%s", manifest) < 0)
		err(EXIT_FAILURE, "cannot write in %s", folder);
}

static bool use_gpu(const char *path)
{
	autoclose int fd = create(path);
	char absolute[PATH_MAX];

	return fd >= 0 && ftruncate(fd, sizeof(*gpu)) == 0 && realpath(path, absolute) &&
	       setenv(MODEL_GPU_VARIABLE, absolute, 1) == 0;
}

/* Commands that share a daemon share its GPU. */
static bool use_known_gpu(void)
{
	const char *socket = getenv("GPUC_SOCKET");
	char path[PATH_MAX];

	if (getenv(MODEL_GPU_VARIABLE))
		return true;
	if (!socket || !*socket)
		return false;
	snprintf(path, sizeof(path), "%s.gpu", socket);
	return use_gpu(path);
}

static void append(const char *variable, const char *item)
{
	const char *old = getenv(variable);
	autofree char *list = NULL;

	if (asprintf(&list, "%s%s%s", old ? old : "", old && *old ? ":" : "", item) < 0)
		err(EXIT_FAILURE, "cannot set %s", variable);
	setenv(variable, list, 1);
}

/* An explicit layer sits below gpucd's, which is implicit, and the lowest is the last one
 * named or, with some loaders, the last one found. */
static void enable_layer(const char *choice)
{
	const char *layers = getenv("VK_INSTANCE_LAYERS");
	struct utsname system;
	char lavapipe[PATH_MAX];

	if (!layers || !strstr(layers, MODEL_LAYER))
		append("VK_INSTANCE_LAYERS", MODEL_LAYER);
	if (getenv("VK_LAYER_PATH"))
		append("VK_LAYER_PATH", in_folder(LAYERS));
	setenv("XDG_DATA_DIRS", "/usr/local/share:/usr/share", 0);
	append("XDG_DATA_DIRS", folder);
	append(MODEL_LOGS_VARIABLE, in_folder("broken"));
	setenv(MODEL_VARIABLE, choice, 1);
	uname(&system);
	snprintf(lavapipe, sizeof(lavapipe), "/usr/share/vulkan/icd.d/lvp_icd.%s.json",
		 system.machine);
	setenv("VK_DRIVER_FILES", lavapipe, 0);
}

/* Returns its wait status. Signals sent to this process go to the command. */
static int run(char **command)
{
	sigset_t all, before;
	siginfo_t info;
	int status;

	sigfillset(&all);
	sigdelset(&all, SIGTSTP);
	sigprocmask(SIG_BLOCK, &all, &before);
	signal(SIGCHLD, SIG_DFL);

	pid_t child = fork();

	if (child < 0)
		err(EXIT_FAILURE, "cannot fork");
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		sigprocmask(SIG_SETMASK, &before, NULL);
		execv(command[0], command);
		warn("cannot run %s", command[0]);
		_exit(127);
	}
	/* What the terminal sends has reached the command already. */
	while (waitpid(child, &status, WNOHANG) != child)
		if (sigwaitinfo(&all, &info) > 0 && info.si_signo != SIGCHLD && info.si_code <= 0)
			kill(child, info.si_signo);
	return status;
}

static bool report_broken_rules(void)
{
	FILE *log = fopen(in_folder("broken"), "re");
	char line[1024];
	int count = 0;

	if (!log)
		err(EXIT_FAILURE, "cannot read %s", in_folder("broken"));
	for (; count < MAX_REPORTED && fgets(line, sizeof(line), log); count++)
		fprintf(stderr, "with-model: %s", line);
	fclose(log);
	return count > 0;
}

static void map_known_gpu(void)
{
	if (!use_known_gpu() || gpu_map() < 0)
		errx(EXIT_USAGE, "not running under a model");
}

static int print_state(void)
{
	static const char *const modes[] = { "default",    "query",      "profiling",
					     "min_memory", "min_engine", "peak" };

	map_known_gpu();
	gpu_lock();

	VkGpaDeviceClockModeAMD mode = gpu_clock_mode();

	printf("{\"clockMode\":\"%s\",\"clockOwner\":%d,\"clockChanges\":%" PRIu64
	       ",\"sampling\":%s,\"samples\":%" PRIu64 ",\"traces\":%" PRIu64
	       ",\"overlaps\":%" PRIu64 ",\"serialized\":%" PRIu64 ",\"sessions\":%u}\n",
	       modes[mode], mode ? gpu->clock_owner : 0, gpu->clock_changes,
	       gpu_is_claimed(CLAIM_SAMPLE) ? "true" : "false", gpu->samples, gpu->traces,
	       gpu->overlaps, gpu->serialized, gpu->sessions);
	gpu_unlock();
	return EXIT_SUCCESS;
}

static int set_variants(const char *list)
{
	const char *text = getenv(MODEL_VARIABLE);
	struct choice choice;

	map_known_gpu();
	if (choice_parse(text ? text : "navi31", &choice) < 0 ||
	    variants_parse(list, choice.model, &choice.variants) < 0)
		return EXIT_USAGE;
	gpu->variants = choice.variants;
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	static char env[] = BUILDDIR "/tests/env";
	struct choice choice;

	if (argc == 2 && streq(argv[1], "--state"))
		return print_state();
	if ((argc == 2 || argc == 3) && streq(argv[1], "--set"))
		return set_variants(argc == 3 ? argv[2] : "");
	if (argc < 3) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	if (choice_parse(argv[1], &choice) < 0)
		return EXIT_USAGE;

	create_folder();
	if (!use_known_gpu() && !use_gpu(in_folder("gpu")))
		err(EXIT_FAILURE, "cannot create %s", in_folder("gpu"));
	enable_layer(argv[1]);
	argv[1] = env;

	int status = run(argv + 1);

	if (report_broken_rules())
		return EXIT_RULE_BROKEN;
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
