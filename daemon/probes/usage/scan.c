/* SPDX-License-Identifier: MIT */
/*
 * Reading every fdinfo is dear, and few descriptors change. A process that has used no CPU time has
 * opened nothing. One that has run is scanned again if its number of descriptors differs, and now
 * and then in case it has swapped one for another.
 */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

#include "daemon/probes/sysfs.h"
#include "daemon/probes/usage/scan.h"

#define FIRST_AUDIT_NS (250 * NS_PER_MS) /* a new process swaps descriptors as it starts */
#define LAST_AUDIT_NS (8 * NS_PER_S)
#define PATH_SIZE 48
#define HELD_MAX 256 /* by one process */

struct held {
	uint32_t fd;
	char gpu[32]; /* a PCI address, else a driver */
};

struct process {
	uint32_t pid;
	bool is_scanned;
	uint64_t cpu_ns, shape; /* when it was last scanned; 0 if not known */
	uint64_t audit_ns, audit_wait_ns;
	struct buffer held;
};

struct spared {
	char node[16], render_node[16], gpu[32];
};

static struct {
	pthread_mutex_t lock;
	struct buffer processes, next; /* of struct process, by pid */
	struct buffer pids, spared;
	uint64_t time_ns;
	bool links_only;
	bool is_live; /* it is our own /proc, and no copy */
} scan = { .lock = PTHREAD_MUTEX_INITIALIZER };

static bool next_number(DIR *listing, uint32_t *ret)
{
	for (struct dirent *entry; (entry = readdir(listing));) {
		char *end;

		*ret = strtoul(entry->d_name, &end, 10);
		if (end != entry->d_name && !*end)
			return true;
	}
	return false;
}

static const char *gpu_of(const struct fdinfo *info)
{
	return *info->pci_address ? info->pci_address : info->driver;
}

/* msm's clients name the driver "msm", while its card's may be "msm_dpu". */
static bool is_of_card(const char *gpu, const struct card *card)
{
	if (*card->pci_address)
		return streq(gpu, card->pci_address);
	return streq(gpu, card->driver) || (card->family == FAMILY_ADRENO && streq(gpu, "msm"));
}

static bool read_fdinfo(int directory, const char *path, struct fdinfo *ret)
{
	char text[FDINFO_SIZE_MAX];

	return sysfs_read_text(directory, path, text, sizeof(text)) > 0 && fdinfo_parse(text, ret);
}

static void hold(struct process *process, uint32_t fd, const char *gpu)
{
	if (array_count(struct held, &process->held) == HELD_MAX)
		return;

	struct held *held = array_add(struct held, &process->held);

	held->fd = fd;
	snprintf(held->gpu, sizeof(held->gpu), "%s", gpu);
}

/* Returns false if there is no link to go by, which takes a right that a system service lacks. */
static bool sort_by_link(struct process *process, int links, uint32_t fd, bool *ret_is_settled)
{
	char name[16], target[256];

	snprintf(name, sizeof(name), "%u", fd);

	ssize_t length = links < 0 ? -1 : readlinkat(links, name, target, sizeof(target) - 1);

	if (length < 0)
		return false;
	target[length] = '\0';

	const char *folder = strstr(target, "/dri/");

	*ret_is_settled = !folder;
	array_for_each(struct spared, spared, &scan.spared) {
		const char *node = folder ? folder + strlen("/dri/") : "/";

		if (streq(node, spared->node) || streq(node, spared->render_node)) {
			hold(process, fd, spared->gpu);
			*ret_is_settled = true;
			break;
		}
	}
	return true;
}

static const struct held *find_held(const struct buffer *list, uint32_t fd)
{
	array_for_each(struct held, held, list) {
		if (held->fd == fd)
			return held;
	}
	return NULL;
}

static void sort_descriptor(struct process *process, const struct buffer *known, int links,
			    DIR *listing, uint32_t fd)
{
	const struct held *held = find_held(known, fd);
	bool is_settled = false;
	struct fdinfo info;
	char name[16];

	/* Its lane checks it at every read. */
	if (held)
		return hold(process, fd, held->gpu);
	if (!sort_by_link(process, links, fd, &is_settled) && scan.links_only) {
		process->is_scanned = false;
		return;
	}
	snprintf(name, sizeof(name), "%u", fd);
	if (!is_settled && read_fdinfo(dirfd(listing), name, &info))
		hold(process, fd, gpu_of(&info));
}

static void scan_process(int proc, struct process *process)
{
	struct buffer known = process->held;
	char path[PATH_SIZE];

	process->held = (struct buffer){ 0 };
	process->is_scanned = true;
	snprintf(path, sizeof(path), "%u/fdinfo", process->pid);

	DIR *listing = sysfs_open_listing(proc, path);

	if (listing) {
		snprintf(path, sizeof(path), "%u/fd", process->pid);

		autoclose int links = openat(proc, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

		for (uint32_t fd; next_number(listing, &fd);)
			sort_descriptor(process, &known, links, listing, fd);
		closedir(listing);
	}
	buffer_release(&known);
}

/* Since Linux 6.2, the size of /proc/PID/fd is the number of descriptors. */
static uint64_t shape(int proc, uint32_t pid)
{
	char path[PATH_SIZE];
	struct stat folder;

	snprintf(path, sizeof(path), scan.is_live ? "%u/fd" : "%u/fdinfo", pid);
	if (fstatat(proc, path, &folder, 0) < 0)
		return 0;
	if (scan.is_live)
		return folder.st_size;
	return timespec_to_ns(folder.st_ctim);
}

static void update_process(int proc, struct process *process)
{
	uint64_t cpu_ns = scan.is_live ? process_cpu_ns((pid_t)process->pid) : 0;

	if (process->is_scanned && cpu_ns && cpu_ns == process->cpu_ns)
		return;

	uint64_t new_shape = shape(proc, process->pid);

	if (process->is_scanned && new_shape && new_shape == process->shape) {
		if (scan.time_ns < process->audit_ns)
			return;
		process->audit_wait_ns = MIN(2 * process->audit_wait_ns, LAST_AUDIT_NS);
	} else if (process->shape && !scan.is_live) {
		process->audit_wait_ns = FIRST_AUDIT_NS; /* a new file may not be written yet */
	}
	process->cpu_ns = cpu_ns;
	process->shape = new_shape;

	/* The pid spreads the audits, so that no one scan does them all. */
	uint64_t phase = process->audit_wait_ns / 64 * (process->pid % 64);

	process->audit_ns = tick_after(scan.time_ns + phase, process->audit_wait_ns) - phase;
	scan_process(proc, process);
}

static int compare_pids(const void *first, const void *second)
{
	uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;

	return (a > b) - (a < b);
}

/* Makes `processes` match the listing, and keeps what is known of those that stay. */
static void merge_listing(DIR *proc)
{
	struct process *old = buffer_data(&scan.processes);
	size_t old_count = old ? array_count(struct process, &scan.processes) : 0, i = 0;
	uint64_t first_wait = old_count ? FIRST_AUDIT_NS : LAST_AUDIT_NS;

	array_clear(&scan.pids);
	for (uint32_t pid; next_number(proc, &pid);)
		*array_add(uint32_t, &scan.pids) = pid;
	array_sort(&scan.pids, sizeof(uint32_t), compare_pids);

	array_clear(&scan.next);
	array_for_each(uint32_t, pid, &scan.pids) {
		struct process process = { .pid = *pid, .audit_wait_ns = first_wait };

		while (i < old_count && old[i].pid < *pid)
			buffer_release(&old[i++].held);
		if (i < old_count && old[i].pid == *pid)
			process = old[i++];
		*array_add(struct process, &scan.next) = process;
	}
	while (i < old_count)
		buffer_release(&old[i++].held);
	array_swap(&scan.processes, &scan.next);
}

static bool shows_us(DIR *proc)
{
	char pid[16] = "";

	return readlinkat(dirfd(proc), "self", pid, sizeof(pid) - 1) > 0 &&
	       strtol(pid, NULL, 10) == getpid();
}

static void scan_all(void)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/proc", probe_sysroot());

	DIR *proc = sysfs_open_listing(AT_FDCWD, path);

	if (!proc)
		return;
	scan.is_live = shows_us(proc);
	merge_listing(proc);
	array_for_each(struct process, process, &scan.processes)
		update_process(dirfd(proc), process);
	closedir(proc);
}

void scan_spare(const struct card *card)
{
	struct spared spared;

	memcpy(spared.node, card->node, sizeof(spared.node));
	memcpy(spared.render_node, card->render_node, sizeof(spared.render_node));
	memcpy(spared.gpu, card->pci_address, sizeof(spared.gpu));
	pthread_mutex_lock(&scan.lock);
	*array_add(struct spared, &scan.spared) = spared;
	pthread_mutex_unlock(&scan.lock);
}

void scan_find(const struct card *card, uint64_t since_ns, bool links_only, struct buffer *ret)
{
	pthread_mutex_lock(&scan.lock);
	if (scan.time_ns < since_ns || (scan.links_only && !links_only)) {
		scan.time_ns = now_ns();
		scan.links_only = links_only;
		scan_all();
	}
	array_clear(ret);
	array_for_each(struct process, process, &scan.processes) {
		array_for_each(struct held, held, &process->held) {
			if (is_of_card(held->gpu, card))
				*array_add(struct descriptor, ret) =
					(struct descriptor){ process->pid, held->fd };
		}
	}
	pthread_mutex_unlock(&scan.lock);
}

static void forget(struct descriptor descriptor)
{
	pthread_mutex_lock(&scan.lock);
	array_for_each(struct process, process, &scan.processes) {
		if (process->pid != descriptor.pid)
			continue;
		process->is_scanned = false;
		array_for_each(struct held, held, &process->held) {
			if (held->fd == descriptor.fd)
				*held = (struct held){ .fd = UINT32_MAX };
		}
	}
	pthread_mutex_unlock(&scan.lock);
}

bool scan_read(const struct card *card, struct descriptor descriptor, struct fdinfo *ret)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/proc/%u/fdinfo/%u", probe_sysroot(), descriptor.pid,
		 descriptor.fd);
	if (read_fdinfo(AT_FDCWD, path, ret) && is_of_card(gpu_of(ret), card))
		return true;
	forget(descriptor);
	return false;
}
