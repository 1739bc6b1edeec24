/* SPDX-License-Identifier: MIT */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "daemon/probes/drm/card.h"
#include "daemon/probes/sysfs.h"

#define SEARCHES_AFTER_A_CHANGE 3
#define ADRENO_DEVICES "sys/bus/platform/drivers/adreno/*.*"

static const struct {
	const char *driver;
	enum family family;
	unsigned vendor; /* on PCI */
} families[] = {
	{ "amdgpu", FAMILY_AMD, 0x1002 },
	{ "radeon", FAMILY_AMD },
	{ "i915", FAMILY_INTEL, 0x8086 },
	{ "xe", FAMILY_INTEL },
	{ "nvidia", FAMILY_NVIDIA, 0x10de },
	{ "nouveau", FAMILY_NVIDIA },
	{ "panfrost", FAMILY_MALI },
	{ "panthor", FAMILY_MALI },
	{ "lima", FAMILY_MALI },
	{ "mali", FAMILY_MALI },
	{ "msm", FAMILY_ADRENO },
	{ "msm_dpu", FAMILY_ADRENO },
	{ "msm_mdp", FAMILY_ADRENO },
	{ "mdp4", FAMILY_ADRENO },
	{ "adreno", FAMILY_ADRENO },
	{ "v3d", FAMILY_V3D },
};

static const char *last_part(const char *path)
{
	return strrchr(path, '/') + 1;
}

/* The last part of where a link leads, whether or not that exists. */
static bool link_name(const char *directory, const char *link, char *name, size_t size)
{
	autofree char *path = format_text("%s/%s", directory, link);
	char target[PATH_MAX] = "/";
	ssize_t length = readlink(path, target + 1, sizeof(target) - 2);

	if (length > 0)
		snprintf(name, size, "%.*s", (int)size - 1, last_part(target));
	return length > 0;
}

static bool is_pci_address(const char *name)
{
	int length = 0;

	(void)sscanf(name, "%*x:%*2x:%*2x.%*1x%n", &length);
	return length > 0 && !name[length];
}

/* For a copy of sysfs. The kernel names a node /soc/gpu@fb000000 "fb000000.gpu". */
static void name_without_links(const struct card *card, const char *uevent, char *name, size_t size)
{
	autoglob glob_t devfreq = sysfs_glob(card->device, "devfreq/*");
	char node[NAME_SIZE] = "/", *address = NULL;

	if (text_find_line(uevent, "OF_FULLNAME=", node + 1, sizeof(node) - 1))
		address = strchr(last_part(node), '@');
	if (address) {
		*address++ = '\0';
		snprintf(name, size, "%.20s.%.40s", address, last_part(node));
	} else {
		snprintf(name, size, "%s",
			 devfreq.gl_pathc ? last_part(devfreq.gl_pathv[0]) : card->node);
	}
}

static void read_pci_ids(struct card *card, const char *uevent)
{
	char ids[16], *end;

	if (text_find_line(uevent, "PCI_ID=", ids, sizeof(ids))) {
		card->pci_vendor = strtoul(ids, &end, 16);
		card->pci_device = *end ? strtoul(end + 1, NULL, 16) : 0;
		return;
	}

	int64_t vendor = sysfs_read_number(card->device, "vendor");
	int64_t device = sysfs_read_number(card->device, "device");

	card->pci_vendor = MAX(vendor, 0);
	card->pci_device = MAX(device, 0);
}

static enum family family_of(const struct card *card)
{
	for (size_t i = 0; i < ARRAY_LENGTH(families); i++) {
		if (*card->driver ? streq(card->driver, families[i].driver)
				  : card->pci_vendor && card->pci_vendor == families[i].vendor)
			return families[i].family;
	}
	return FAMILY_OTHER;
}

/* A copy of sysfs may lack any one of the driver, the address and the links. */
static void identify(struct card *card)
{
	char uevent[2048] = "", name[96], bus[16];

	sysfs_read_below(card->device, "uevent", uevent, sizeof(uevent));
	text_find_line(uevent, "OF_COMPATIBLE_0=", card->compatible, sizeof(card->compatible));
	if (!text_find_line(uevent, "DRIVER=", card->driver, sizeof(card->driver)))
		link_name(card->device, "driver", card->driver, sizeof(card->driver));
	read_pci_ids(card, uevent);
	card->family = family_of(card);

	if (!text_find_line(uevent, "PCI_SLOT_NAME=", name, sizeof(name)) &&
	    !link_name(card->path, "device", name, sizeof(name)))
		name_without_links(card, uevent, name, sizeof(name));
	if (is_pci_address(name))
		snprintf(card->pci_address, sizeof(card->pci_address), "%.31s", name);
	if (!link_name(card->device, "subsystem", bus, sizeof(bus)))
		snprintf(bus, sizeof(bus), "%s",
			 *card->pci_address || card->pci_vendor ? "pci" : "platform");
	card->is_pci = streq(bus, "pci");
	snprintf(card->id, sizeof(card->id), "%s-%s", bus, name);
}

static bool adreno_has_own_card(void)
{
	autoglob glob_t nodes = sysfs_glob(probe_sysroot(), ADRENO_DEVICES "/drm/renderD*");

	return nodes.gl_pathc > 0;
}

/* A display controller has a card too, but no render node. A partial copy of sysfs may not say. */
static bool is_gpu(const struct card *card)
{
	autoglob glob_t nodes = sysfs_glob(card->device, "drm/card*");

	/* These have a render node and no hardware. An Instinct has up to seven of the first. */
	if (strstr(card->id, "-amdgpu_xcp") || strstr(card->id, "-vgem"))
		return false;
	if (card->family == FAMILY_ADRENO && !*card->render_node && adreno_has_own_card())
		return false;
	if (card->family != FAMILY_OTHER || *card->render_node)
		return true;
	return nodes.gl_pathc == 0 && !strstr(card->driver, "framebuffer");
}

/* An Adreno's card usually belongs to the display controller beside it. */
static void find_adreno(struct card *card)
{
	autoglob glob_t own = sysfs_glob(card->device, "devfreq/*");
	autoglob glob_t gpus = sysfs_glob(probe_sysroot(), ADRENO_DEVICES);

	if (card->family != FAMILY_ADRENO || own.gl_pathc || !gpus.gl_pathc)
		return;
	free(card->device);
	card->device = must(strdup(gpus.gl_pathv[0]));
}

/* A driver makes its hwmon folder after its card, so a card may be found too early. */
static uint64_t stamp(const struct card *card)
{
	autoglob glob_t parts = sysfs_glob(card->device, "{hwmon,devfreq}/*");
	struct stat folder;
	uint64_t sum = stat(card->path, &folder) == 0 ? folder.st_ino : 0;

	for (size_t i = 0; i < parts.gl_pathc; i++)
		sum = sum * 31 + (stat(parts.gl_pathv[i], &folder) == 0 ? folder.st_ino : 0);
	return sum;
}

static struct card *card_new(const char *path)
{
	struct card *card = must(calloc(1, sizeof(*card)));

	card->path = must(strdup(path));
	card->device = format_text("%s/device", path);
	snprintf(card->node, sizeof(card->node), "%s", last_part(path));
	identify(card);

	autoglob glob_t render = sysfs_glob(card->device, "drm/renderD*");

	if (render.gl_pathc)
		snprintf(card->render_node, sizeof(card->render_node), "%s",
			 last_part(render.gl_pathv[0]));
	if (has_prefix(card->node, "mali"))
		card->family = FAMILY_MALI;
	return card;
}

struct card *card_copy(const struct card *card)
{
	struct card *copy = must(malloc(sizeof(*copy)));

	*copy = *card;
	copy->path = must(strdup(card->path));
	copy->device = must(strdup(card->device));
	return copy;
}

void card_free(struct card *card)
{
	free(card->path);
	free(card->device);
	free(card);
}

static uint64_t listing_stamp(int classes, const char *name)
{
	DIR *listing = sysfs_open_listing(classes, name);
	struct stat folder;

	if (!listing)
		return 0;

	uint64_t sum = fstat(dirfd(listing), &folder) == 0 ? folder.st_mtim.tv_nsec : 0;

	for (struct dirent *entry; (entry = readdir(listing));)
		sum = sum * 31 + entry->d_ino;
	closedir(listing);
	return sum;
}

/* A search costs as much as many readings. A device that has just come may not be complete yet. */
static bool may_have_changed(int classes)
{
	static uint64_t last;
	static unsigned searches;
	uint64_t now = listing_stamp(classes, "drm") + listing_stamp(classes, "hwmon") +
		       listing_stamp(classes, "devfreq");

	if (now != last)
		searches = 0;
	last = now;
	if (searches == SEARCHES_AFTER_A_CHANGE)
		return false;
	searches++;
	return true;
}

/* Arm's own kernel driver has no DRM node. Cards sort before render nodes, which they stand for. */
static void search(const char *classes, void (*announce)(struct card *card))
{
	autoglob glob_t nodes =
		sysfs_glob(classes, "{drm/card,drm/renderD,misc/mali}[0-9]*/device");
	autofree char(*seen)[NAME_SIZE] = must(calloc(nodes.gl_pathc + 1, NAME_SIZE));

	for (size_t i = 0; i < nodes.gl_pathc; i++) {
		char *path = nodes.gl_pathv[i];

		*strrchr(path, '/') = '\0';
		if (strchr(last_part(path), '-')) /* a connector */
			continue;

		struct card *card = card_new(path);
		bool is_new = is_gpu(card);

		for (size_t j = 0; j < i; j++)
			is_new &= !streq(seen[j], card->id);
		memcpy(seen[i], card->id, NAME_SIZE);
		if (is_new) {
			find_adreno(card);
			card->stamp = stamp(card);
		}
		if (is_new && !feed_keep(card->id, card->stamp))
			announce(card);
		else
			card_free(card);
	}
}

int cards_discover(void (*announce)(struct card *card))
{
	autofree char *path = format_text("%s/sys/class", probe_sysroot());
	autoclose int classes = sysfs_open_directory(AT_FDCWD, path);

	if (classes < 0)
		return classes;
	if (!may_have_changed(classes))
		return -EALREADY;
	search(path, announce);
	return 0;
}
