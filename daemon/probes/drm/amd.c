/* SPDX-License-Identifier: MIT */
/* amdgpu's own files in sysfs. */
#include <fcntl.h>

#include "daemon/probes/drm/amd-metrics.h"
#include "daemon/probes/sysfs.h"

#define FIRST_DISCRETE_ID 0x6000
#define LAST_FIRMWARE_WITH_HUNDREDTHS 0x5d4600 /* see smu_v14_0_0_ppt.c in the kernel */

static const struct {
	const char *file;
	const struct format *format;
	enum common quantity;
} common_files[] = {
	{ "gpu_busy_percent", &format_percent, GPU_BUSY },
	{ "mem_busy_percent", &format_percent, MEMORY_BUSY },
	{ "vcn_busy_percent", &format_percent, VIDEO_BUSY },
	{ "mem_info_vram_used", &format_bytes, MEMORY_USED },
	{ "mem_info_vram_total", &format_bytes, MEMORY_TOTAL },
	{ "pcie_replay_count", &format_count, PCIE_REPLAYS },
};

static const struct {
	const char *file, *name, *description;
	const struct format *format;
} own_files[] = {
	{ "mem_info_vis_vram_used", "memory.visible_used", "CPU-visible video memory in use",
	  &format_bytes },
	{ "mem_info_vis_vram_total", "memory.visible_total", "CPU-visible video memory",
	  &format_bytes },
	{ "mem_info_gtt_used", "memory.gtt_used", "System memory in use by the GPU",
	  &format_bytes },
	{ "mem_info_gtt_total", "memory.gtt_total", "System memory that the GPU may use",
	  &format_bytes },
	{ "pp_dpm_sclk", "level.sclk", "Current level of the graphics clock",
	  &format_marked_level },
	{ "pp_dpm_mclk", "level.mclk", "Current level of the memory clock", &format_marked_level },
	{ "pp_dpm_fclk", "level.fclk", "Current level of the fabric clock", &format_marked_level },
	{ "pp_dpm_socclk", "level.socclk", "Current level of the SoC clock", &format_marked_level },
};

/* Reading the table can wake the GPU, or hang, so the newest version for its chip is listed. */
static const struct chip {
	uint16_t version, quirks;
	uint16_t ids[8];
} chips[] = {
	{ METRICS_VERSION(2, 2), QUIRK_RENOIR, { 0x15e7, 0x1636, 0x1638, 0x164c } },
	/* Cyan Skillfish, Van Gogh */
	{ METRICS_VERSION(2, 2),
	  QUIRK_WHOLE_PERCENT,
	  { 0x13db, 0x13f9, 0x13fa, 0x13fb, 0x13fc, 0x13fe, 0x143f } },
	{ METRICS_VERSION(2, 4), QUIRK_WHOLE_PERCENT, { 0x1435, 0x163f } },
	/* Mendocino, Phoenix, Rembrandt, Raphael */
	{ METRICS_VERSION(2, 1), 0, { 0x1506, 0x15bf, 0x15c8, 0x164d, 0x164e, 0x1681 } },
	/* Strix Point and Halo */
	{ METRICS_VERSION(3, 0), 0, { 0x150e, 0x1586 } },
};

/* MI300 and MI350, whose version changes with the kernel's. */
static bool is_instinct(const struct card *card)
{
	unsigned series = card->pci_device & ~0x1fU;

	return series == 0x74a0 || series == 0x75a0;
}

/* For an Instinct, or an APU that is newer than the list. Neither has runtime suspend. */
static unsigned read_version(const struct card *card)
{
	autoclose int device = sysfs_open_directory(AT_FDCWD, card->device);
	uint8_t header[4];

	if (sysfs_is_asleep(device))
		return METRICS_VERSION(1, 3);

	autoclose int table = openat(device, "gpu_metrics", O_RDONLY | O_CLOEXEC);

	if (table < 0 || read(table, header, sizeof(header)) != sizeof(header))
		return 0;
	return METRICS_VERSION(header[2], header[3]);
}

static struct chip find_chip(const struct card *card)
{
	for (const struct chip *chip = chips; chip < chips + ARRAY_LENGTH(chips); chip++) {
		for (const uint16_t *id = chip->ids; *id; id++) {
			if (*id == card->pci_device)
				return *chip;
		}
	}
	if (card->pci_device >= FIRST_DISCRETE_ID && !is_instinct(card))
		return (struct chip){ .version = METRICS_VERSION(1, 3) };
	return (struct chip){ .version = read_version(card) };
}

static void find_metrics(struct sensors *sensors, const struct card *card)
{
	struct chip chip = find_chip(card);
	int64_t firmware = sysfs_read_number(card->device, "fw_version/smc_fw_version");
	struct metric metric;

	if (firmware > 0 && firmware <= LAST_FIRMWARE_WITH_HUNDREDTHS)
		chip.quirks |= QUIRK_HUNDREDTHS;
	for (size_t cursor = 0; metrics_next(chip.version, chip.quirks, &cursor, &metric);) {
		struct input input = { card->device, "gpu_metrics", &metric.format,
				       .derivation = metric.derivation };

		if (metric.quantity != NOT_COMMON)
			sensors_offer_fallback(sensors, metric.quantity, input);
		if (!metric.name)
			continue;

		autofree char *description =
			format_text("%s: %s in gpu_metrics", metric.description, metric.name);

		sensors_add(sensors, input, description, "metrics.%s", metric.name);
	}
}

void amd_find(struct sensors *sensors, const struct card *card)
{
	for (size_t i = 0; i < ARRAY_LENGTH(common_files); i++)
		sensors_offer(sensors, common_files[i].quantity,
			      (struct input){ card->device, common_files[i].file,
					      .format = common_files[i].format });
	for (size_t i = 0; i < ARRAY_LENGTH(own_files); i++)
		sensors_add(sensors,
			    (struct input){ card->device, own_files[i].file,
					    .format = own_files[i].format },
			    own_files[i].description, "%s", own_files[i].name);
	find_metrics(sensors, card);

	/* A level is only the top of the clock's range, so it is the last resort. */
	sensors_offer(
		sensors, GPU_CLOCK,
		(struct input){ card->device, "pp_dpm_sclk", .format = &format_marked_level });
	sensors_offer(
		sensors, MEMORY_CLOCK,
		(struct input){ card->device, "pp_dpm_mclk", .format = &format_marked_level });
}
