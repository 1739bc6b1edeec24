/* SPDX-License-Identifier: MIT */
/* Names a GPU when no Vulkan driver does, as with one that is asleep. */
#include <stdio.h>

#include "daemon/probes/drm/card.h"
#include "daemon/probes/sysfs.h"

#define autofclose __attribute__((cleanup(fclose_indirect)))
#define LINE_SIZE 512

static void fclose_indirect(FILE **file)
{
	if (*file)
		fclose(*file);
}

/* Reads on to the line that starts with `key`, and returns the rest of it. */
static char *find_line(FILE *list, const char *key, char line[LINE_SIZE])
{
	while (list && fgets(line, LINE_SIZE, list)) {
		if (has_prefix(line, key)) {
			line[strcspn(line, "\n")] = '\0';
			return line + strlen(key);
		}
		/* An indented key is sought only within its section. */
		if (key[0] == '\t' && !strchr("\t#\n", line[0]))
			break;
	}
	return NULL;
}

/* libdrm's list tells apart the products that share a chip. */
static char *amd_product(const struct card *card)
{
	int64_t revision = sysfs_read_number(card->device, "revision");
	autofree char *key = format_text("%04X,\t%02X,\t", card->pci_device, (unsigned)revision);
	autofclose FILE *list = fopen("/usr/share/libdrm/amdgpu.ids", "re");
	char line[LINE_SIZE];
	const char *name = find_line(list, key, line);

	return name ? must(strdup(name)) : NULL;
}

static char *pci_product(const struct card *card, const char *maker)
{
	autofree char *vendor = format_text("%04x  ", card->pci_vendor);
	autofree char *device = format_text("\t%04x  ", card->pci_device);
	autofclose FILE *list = fopen("/usr/share/misc/pci.ids", "re");
	char line[LINE_SIZE];

	if (!list)
		list = fopen("/usr/share/hwdata/pci.ids", "re");

	const char *name = find_line(list, vendor, line) ? find_line(list, device, line) : NULL;

	if (!name)
		return format_text("%s GPU %04x:%04x", maker, card->pci_vendor, card->pci_device);

	/* "Chip [Product]" */
	if (strchr(name, '['))
		name = strchr(name, '[') + 1;
	return format_text("%s %.*s", maker, (int)strcspn(name, "]"), name);
}

char *card_name(const struct card *card)
{
	static const char *const makers[] = {
		[FAMILY_AMD] = "AMD",
		[FAMILY_INTEL] = "Intel",
		[FAMILY_NVIDIA] = "NVIDIA",
		[FAMILY_MALI] = "Arm Mali",
		[FAMILY_ADRENO] = "Qualcomm Adreno",
		[FAMILY_V3D] = "Broadcom V3D",
	};
	const char *maker = makers[card->family] ? makers[card->family] : card->driver;
	char *name = card->family == FAMILY_AMD ? amd_product(card) : NULL;
	char info[64];

	if (name)
		return name;
	if (card->is_pci)
		return pci_product(card, maker);
	/* "Mali-G57 5 cores r0p1 0x9091" */
	if (sysfs_read_below(card->device, "gpuinfo", info, sizeof(info)) > 0)
		return format_text("Arm %.*s", (int)strcspn(info, " "), info);
	if (*card->compatible && card->family != FAMILY_ADRENO)
		return format_text("%s (%s)", maker, card->compatible);
	return must(strdup(maker));
}
