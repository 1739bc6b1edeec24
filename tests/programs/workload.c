/* SPDX-License-Identifier: MIT */
/* The frame loop, its recording threads, and the ways in which it can end. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "tests/programs/workload.h"

#define OWN_FILES 16

static VkInstance instance, bare_instance;
static struct gpu gpus[DEVICES_MAX];
static int own_files[OWN_FILES];

/* What the threads record next. They end when there is no device. */
static struct {
	pthread_t threads[THREADS_MAX];
	pthread_barrier_t start, done;
	struct gpu *gpu;
	struct work *work;
	unsigned frame;
} crew;

static void record_share(unsigned thread)
{
	for (unsigned i = thread; i < options.submits; i += options.threads)
		work_record(crew.gpu, &crew.work[i], crew.frame, i);
}

static void *run_recorder(void *number)
{
	while (pthread_barrier_wait(&crew.start), crew.gpu) {
		record_share((unsigned)(uintptr_t)number);
		pthread_barrier_wait(&crew.done);
	}
	return NULL;
}

static void start_crew(void)
{
	pthread_barrier_init(&crew.start, NULL, options.threads);
	pthread_barrier_init(&crew.done, NULL, options.threads);
	for (uintptr_t i = 1; i < options.threads; i++)
		if (pthread_create(&crew.threads[i], NULL, run_recorder, (void *)i) != 0)
			die("cannot start a thread");
}

static void stop_crew(void)
{
	crew.gpu = NULL;
	pthread_barrier_wait(&crew.start);
	for (unsigned i = 1; i < options.threads; i++)
		pthread_join(crew.threads[i], NULL);
}

static void record_frame(void)
{
	if (options.threads > 1)
		pthread_barrier_wait(&crew.start);
	record_share(0);
	if (options.threads > 1)
		pthread_barrier_wait(&crew.done);
}

static void keep_cpu_busy(void)
{
	uint64_t until = clock_ns(CLOCK_THREAD_CPUTIME_ID) + options.cpu_us * NS_PER_US;

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < until)
		;
}

static void run_frame(struct gpu *gpu, unsigned frame)
{
	struct slot *slot = &gpu->slots[frame % options.in_flight];

	frame_wait(gpu, slot);
	slot->frame = crew.frame = frame;
	crew.gpu = gpu;
	crew.work = options.simultaneous ? gpu->slots[0].work : slot->work;
	record_frame();
	if (options.cpu_us)
		keep_cpu_busy();
	frame_submit(gpu, slot, crew.work);
}

/* From its recording to its end on the GPU. */
static void run_timed_frame(struct gpu *gpu, unsigned frame)
{
	uint64_t begin_ns = now_ns();

	run_frame(gpu, frame);

	uint64_t submitted_ns = now_ns();

	frame_wait(gpu, &gpu->slots[frame % options.in_flight]);
	printf("%u %td wall %.3f submitting %.3f\n", frame, gpu - gpus,
	       (double)(now_ns() - begin_ns) / NS_PER_US,
	       (double)(submitted_ns - begin_ns) / NS_PER_US);
}

static void wait_for_all(unsigned next_frame)
{
	for (unsigned device = 0; options.hold && device < options.devices; device++) {
		frames_let_run(&gpus[device], next_frame);
		CHECK(vkDeviceWaitIdle(gpus[device].device));
	}
	for (unsigned device = 0; device < options.devices; device++)
		for (unsigned i = 0; i < options.in_flight; i++)
			frame_wait(&gpus[device],
				   &gpus[device].slots[(next_frame + i) % options.in_flight]);
}

/* Returns false at the end of the input. */
static bool pass_gate(unsigned frame)
{
	char line[64];

	printf("at %u\n", frame);
	fflush(stdout);
	return fgets(line, sizeof(line), stdin);
}

/* Returns true in the child, and false in the parent once the child has ended. */
static bool fork_and_wait(void)
{
	int status;

	fflush(stdout);
	if (fork() == 0)
		return true;
	if (wait(&status) < 0 || status != 0)
		die("the child failed");
	return false;
}

static void fork_a_child(void)
{
	if (fork_and_wait())
		exit(EXIT_SUCCESS);
}

/* A file is always ready for poll(), and a quiet socket never is. */
static void replace_files(void)
{
	closefrom(3);
	for (int i = 0; i < OWN_FILES; i++)
		if (options.close_files == REOPEN_FILES)
			own_files[i] = memfd_create("own", 0);
		else if (i % 2 == 0)
			socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, &own_files[i]);
}

static void check_files(void)
{
	char byte;

	for (int i = 0; i < OWN_FILES; i++)
		if (options.close_files == REOPEN_FILES
			    ? lseek(own_files[i], 0, SEEK_END) != 0
			    : read(own_files[i], &byte, 1) >= 0 || errno != EAGAIN)
			die("one of its files was written to or closed");
}

/* Before each frame and after it. The first eighth of the frames after a gate is left out. */
static void follow_cost(unsigned frame, bool has_run)
{
	static uint64_t begin_ns, begin_cpu_ns;
	unsigned first = options.gate / 8;

	if (!options.cost || !options.gate)
		return;
	if (!has_run && frame % options.gate == first) {
		begin_cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
		begin_ns = now_ns();
	} else if (has_run && (frame + 1) % options.gate == 0) {
		double scale = 1.0 / NS_PER_US / (options.gate - first);

		printf("wall %.3f cpu %.3f\n", (double)(now_ns() - begin_ns) * scale,
		       (double)(clock_ns(CLOCK_PROCESS_CPUTIME_ID) - begin_cpu_ns) * scale);
		wait_for_all(frame + 1);
	}
}

static void run_frames(void)
{
	unsigned frame;

	for (frame = 0; !options.frames || frame < options.frames; frame++) {
		if (options.gate && frame % options.gate == 0 && !pass_gate(frame))
			break;
		if (options.close_files && frame == options.gate)
			replace_files();
		follow_cost(frame, false);
		for (unsigned device = 0; device < options.devices; device++)
			(options.compare ? run_timed_frame : run_frame)(&gpus[device], frame);
		if (options.fork && frame == 0)
			fork_a_child();
		if (options.sleep_ms)
			usleep(1000 * options.sleep_ms);
		follow_cost(frame, true);
	}
	if (options.ending != END_EXIT_EARLY && options.ending != END_HANDLER)
		wait_for_all(frame);
}

static void end_abruptly(void)
{
	if (options.ending == END_IDLE)
		puts("idle");
	fflush(stdout);
	if (options.ending == END_QUICK_EXIT)
		_exit(EXIT_SUCCESS);
	if (options.ending == END_KILL)
		raise(SIGKILL);
	if (options.ending == END_IDLE)
		pause();
	exit(EXIT_SUCCESS);
}

static void tear_down(void)
{
	if (options.ending == END_HANDLER)
		wait_for_all(options.frames);
	for (unsigned i = 0; i < options.devices; i++)
		gpu_close(&gpus[i]);
	vkDestroyInstance(instance, NULL);
	vkDestroyInstance(bare_instance, NULL);
	windows_disconnect();
	if (options.close_files)
		check_files();
}

int main(int argc, char **argv)
{
	options_parse(argc, argv);

	uint64_t start_ns = now_ns();

	instance = instance_new();
	if (options.compare && setenv("GPUC_DISABLE", "1", true) == 0)
		bare_instance = instance_new();
	if (options.ending == END_HANDLER)
		atexit(tear_down);
	if (options.fork_first && !fork_and_wait())
		_exit(EXIT_SUCCESS);
	for (unsigned i = 0; i < options.devices; i++)
		gpu_open(&gpus[i], i && bare_instance ? bare_instance : instance);
	start_crew();
	if (options.cost)
		printf("start %.1f\n", (double)(now_ns() - start_ns) / NS_PER_US);
	run_frames();
	stop_crew();
	if (options.ending != END_DESTROY)
		end_abruptly();
	tear_down();
	return EXIT_SUCCESS;
}
