/* SPDX-License-Identifier: MIT */
/* Each query follows amdgpu_info_ioctl() in the kernel's amdgpu_kms.c. */
#include <amdgpu_drm.h>
#include <errno.h>
#include <fcntl.h>
#include <xf86drm.h>

#include "daemon/probes/drm/amd-ioctl.h"
#include "daemon/probes/drm/guard.h"
#include "daemon/probes/file.h"
#include "daemon/probes/sysfs.h"

#define HOLD_NS (500 * NS_PER_MS)
#define ALL_INSTANCES UINT32_MAX
#define GRBM_STATUS 0x2004
#define GRBM_STATUS2 0x2002
#define REGISTER_POLL_NS (1009 * NS_PER_US) /* a prime, in step with no frame rate */
#define REGISTER_SHORTEST_PERIOD_NS (50 * NS_PER_MS)

static const struct format format_watts = { .unit = GPUC_UNIT_WATTS };

static const struct query {
	const char *name, *description;
	uint32_t query, sensor;
	const struct format *format;
	enum common quantity; /* that it stands in for, if sysfs lacks it */
	bool is_total;
} queries[] = {
#define SENSOR(name, description, type, format, quantity)                                          \
	{                                                                                          \
		"amd.query." name, description, AMDGPU_INFO_SENSOR, AMDGPU_INFO_SENSOR_##type,     \
			&(format), quantity, false                                                 \
	}
#define MEMORY(name, description, type, quantity)                                                  \
	{                                                                                          \
		"amd.query." name, description, AMDGPU_INFO_##type, 0, &format_bytes, quantity,    \
			false                                                                      \
	}
#define TOTAL(name, description, type, format)                                                     \
	{                                                                                          \
		"amd.query." name, description, AMDGPU_INFO_##type, 0, &(format), NOT_COMMON, true \
	}
	SENSOR("load", "Share of time that the GPU is busy", GPU_LOAD, format_percent, GPU_BUSY),
	SENSOR("sclk", "Graphics clock", GFX_SCLK, format_megahertz, GPU_CLOCK),
	SENSOR("mclk", "Memory clock", GFX_MCLK, format_megahertz, MEMORY_CLOCK),
	SENSOR("temperature", "GPU temperature", GPU_TEMP, format_millicelsius, GPU_TEMPERATURE),
	SENSOR("power", "Average power, in whole watts", GPU_AVG_POWER, format_watts, GPU_POWER),
	SENSOR("vddgfx", "Graphics core voltage", VDDGFX, format_millivolts, GPU_VOLTAGE),
	SENSOR("vddnb", "Northbridge voltage of an APU", VDDNB, format_millivolts, NOT_COMMON),
	MEMORY("vram_used", "Video memory in use", VRAM_USAGE, MEMORY_USED),
	MEMORY("visible_used", "CPU-visible video memory in use", VIS_VRAM_USAGE, NOT_COMMON),
	MEMORY("gtt_used", "System memory in use by the GPU", GTT_USAGE, NOT_COMMON),
	TOTAL("moved_bytes", "Bytes moved between kinds of memory", NUM_BYTES_MOVED, format_bytes),
	TOTAL("evictions", "Buffers evicted", NUM_EVICTIONS, format_count),
	TOTAL("cpu_page_faults", "CPU faults on video memory", NUM_VRAM_CPU_PAGE_FAULTS,
	      format_count),
};

static const struct block {
	const char *name, *description;
	uint32_t offset, bit;
	unsigned since; /* the graphics generation, times ten, from which the bit means this */
} blocks[] = {
	{ "amd.status.graphics", "Graphics pipe busy", GRBM_STATUS, 31, 0 },
	{ "amd.status.color", "Colour block busy", GRBM_STATUS, 30, 0 },
	{ "amd.status.depth", "Depth block busy", GRBM_STATUS, 26, 0 },
	{ "amd.status.primitive", "Primitive assembly busy", GRBM_STATUS, 25, 0 },
	{ "amd.status.shader", "Shader input busy", GRBM_STATUS, 22, 0 },
	{ "amd.status.geometry", "Geometry engine busy", GRBM_STATUS, 21, 100 },
	{ "amd.status.export", "Shader export busy", GRBM_STATUS, 20, 0 },
	{ "amd.status.texture", "Texture addressing busy", GRBM_STATUS, 14, 0 },
	{ "amd.status.command_graphics", "Graphics command processor busy", GRBM_STATUS2, 30, 103 },
	{ "amd.status.command_compute", "Compute command processor busy", GRBM_STATUS2, 29, 103 },
	{ "amd.status.command_fetch", "Command fetcher busy", GRBM_STATUS2, 28, 103 },
};

#define NEWEST_GENERATION 129

/* Each lane has its own. */
struct node {
	struct card *card;
	struct card_guard guard;
	char *path;
	int fd;
	uint64_t read_ns;

	enum gpuc_status poll_status;
	struct sampled {
		bool is_wanted;
		uint32_t polls, hits;
	} sampled[ARRAY_LENGTH(blocks)];
};

static struct node *node_new(const struct card *card, const char *path)
{
	struct node *node = must(calloc(1, sizeof(*node)));

	node->card = card_copy(card);
	node->path = must(strdup(path));
	node->fd = -1;
	card_guard_init(&node->guard, node->card);
	return node;
}

static void node_close(void *data)
{
	struct node *node = data;

	if (node->fd >= 0)
		close(take_fd(&node->fd));
}

static void node_free(void *data)
{
	struct node *node = data;

	power_guard_release(&node->guard.power);
	card_free(node->card);
	free(node->path);
	free(node);
}

/* Opening, asking and even closing all resume the GPU, so the node is closed as a rest begins. */
static enum gpuc_status node_open(struct node *node, uint64_t now)
{
	enum gpuc_status status = power_guard_check(&node->guard.power, now);

	if (status == GPUC_STATUS_NOT_SCHEDULED)
		node_close(node);
	if (status == GPUC_STATUS_OK && node->fd < 0)
		node->fd = open(node->path, O_RDWR | O_CLOEXEC);
	return status == GPUC_STATUS_OK && node->fd < 0 ? GPUC_STATUS_FAILED : status;
}

/* The kernel answers EINVAL for a sensor that the chip lacks, and ENOENT with no power manager. */
static enum gpuc_status ask(struct node *node, struct drm_amdgpu_info request, void *answer,
			    size_t size)
{
	request.return_pointer = (uintptr_t)answer;
	request.return_size = size;

	int r = drmCommandWrite(node->fd, DRM_AMDGPU_INFO, &request, sizeof(request));
	enum gpuc_status status =
		r == 0 ? GPUC_STATUS_OK : status_of_refusal(r == -ENOENT ? EINVAL : -r);

	if (status == GPUC_STATUS_FAILED)
		node_close(node);
	return status;
}

static enum gpuc_status read_query(struct node *node, struct channel *channel)
{
	const struct query *query = channel->data;
	struct drm_amdgpu_info request = { .query = query->query,
					   .sensor_info.type = query->sensor };
	uint32_t sensor = 0;
	uint64_t amount = 0;
	double number;
	enum gpuc_status status = query->sensor ? ask(node, request, &sensor, sizeof(sensor))
						: ask(node, request, &amount, sizeof(amount));

	if (status == GPUC_STATUS_OK)
		status = format_convert(query->format, (double)(amount + sensor), &number);
	if (status == GPUC_STATUS_OK && query->is_total)
		channel_set_total(channel, amount, 1);
	else if (status == GPUC_STATUS_OK)
		channel_set(channel, number);
	return status;
}

static int read_queries(void *data, struct channel *const *due, size_t count)
{
	struct node *node = data;
	uint64_t now = now_ns();
	enum gpuc_status opened = node_open(node, now);

	for (size_t i = 0; i < count; i++) {
		enum gpuc_status status =
			opened == GPUC_STATUS_OK ? read_query(node, due[i]) : opened;

		if (status != GPUC_STATUS_OK)
			channel_set_missing(due[i], status);
	}

	/* The GPU may fall asleep between slow ticks. */
	if (now - node->read_ns > HOLD_NS)
		node_close(node);
	node->read_ns = now;
	return 0;
}

static enum gpuc_status poll_register(struct node *node, uint32_t offset)
{
	struct drm_amdgpu_info request = {
		.query = AMDGPU_INFO_READ_MMR_REG,
		.read_mmr_reg = { .dword_offset = offset, .count = 1, .instance = ALL_INSTANCES },
	};
	bool is_wanted = false;
	uint32_t bits;

	for (size_t i = 0; i < ARRAY_LENGTH(blocks); i++)
		is_wanted |= blocks[i].offset == offset && node->sampled[i].is_wanted;
	if (!is_wanted)
		return GPUC_STATUS_OK;

	enum gpuc_status status = ask(node, request, &bits, sizeof(bits));

	/* A GPU that has left the bus reads as all ones. */
	if (status != GPUC_STATUS_OK || bits == UINT32_MAX)
		return status == GPUC_STATUS_OK ? GPUC_STATUS_FAILED : status;
	for (size_t i = 0; i < ARRAY_LENGTH(blocks); i++) {
		if (blocks[i].offset == offset) {
			node->sampled[i].polls++;
			node->sampled[i].hits += bits >> blocks[i].bit & 1;
		}
	}
	return GPUC_STATUS_OK;
}

/* After a poll that gave nothing, the rest of the interval is given up, and the GPU left alone. */
static void poll_registers(void *data)
{
	struct node *node = data;

	if (node->poll_status == GPUC_STATUS_OK)
		node->poll_status = node_open(node, now_ns());
	if (node->poll_status == GPUC_STATUS_OK)
		node->poll_status = poll_register(node, GRBM_STATUS);
	if (node->poll_status == GPUC_STATUS_OK)
		node->poll_status = poll_register(node, GRBM_STATUS2);
}

static int read_blocks(void *data, struct channel *const *due, size_t count)
{
	struct node *node = data;

	for (size_t i = 0; i < count; i++) {
		struct sampled *sampled =
			&node->sampled[(const struct block *)due[i]->data - blocks];

		if (node->poll_status != GPUC_STATUS_OK)
			channel_set_missing(due[i], node->poll_status);
		else if (sampled->polls == 0)
			channel_set_missing(due[i], GPUC_STATUS_NOT_SCHEDULED);
		else
			channel_set(due[i], 100.0 * sampled->hits / sampled->polls);
		*sampled = (struct sampled){ .is_wanted = true };
	}
	node->poll_status = GPUC_STATUS_OK;
	return 0;
}

static void stop_polling(void *data)
{
	struct node *node = data;

	memset(node->sampled, 0, sizeof(node->sampled));
	node_close(node);
}

static void add_queries(struct feed *feed, struct node *node, const struct sensors *sensors)
{
	static const struct lane_ops ops = { .read = read_queries,
					     .stop = node_close,
					     .destroy = node_free };
	struct lane *lane = feed_add_lane(feed, &ops, node);

	for (const struct query *query = queries; query < queries + ARRAY_LENGTH(queries);
	     query++) {
		struct counter_info counter = {
			.name = query->name,
			.description = query->description,
			.shortest_period_ns = SHORTEST_PERIOD_NS,
			.unit = query->format->unit,
			.combine = query->is_total ? GPUC_COMBINE_SUM : GPUC_COMBINE_LAST,
			.flags = query->is_total ? GPUC_COUNTER_RESTRICTED : 0,
		};

		feed_add_counter(feed, lane, &counter, query);
		if (query->quantity != NOT_COMMON && !sensors_have(sensors, query->quantity)) {
			counter = common_counter(query->quantity);
			feed_add_counter(feed, lane, &counter, query);
		}
	}
}

/* 0 for an old chip or kernel, which has no such folder. */
static unsigned graphics_generation(const struct card *card)
{
	int64_t major = sysfs_read_number(card->device, "ip_discovery/die/0/GC/0/major");
	int64_t minor = sysfs_read_number(card->device, "ip_discovery/die/0/GC/0/minor");

	return major < 0 || minor < 0 ? 0 : major * 10 + minor;
}

/* Each poll takes the graphics block out of its sleep, so these are in no default set. */
static void add_blocks(struct feed *feed, struct node *node)
{
	static const struct lane_ops ops = {
		.read = read_blocks,
		.stop = stop_polling,
		.poll = poll_registers,
		.poll_ns = REGISTER_POLL_NS,
		.destroy = node_free,
	};
	struct lane *lane = feed_add_lane(feed, &ops, node);
	unsigned generation = graphics_generation(node->card);

	for (const struct block *block = blocks; block < blocks + ARRAY_LENGTH(blocks); block++) {
		struct counter_info counter = {
			.name = block->name,
			.description = block->description,
			.shortest_period_ns = REGISTER_SHORTEST_PERIOD_NS,
			.unit = GPUC_UNIT_PERCENTAGE,
			.combine = GPUC_COMBINE_MEAN,
			.flags = GPUC_COUNTER_RESTRICTED,
		};

		if (generation >= block->since && generation <= NEWEST_GENERATION)
			feed_add_counter(feed, lane, &counter, block);
	}
}

void amd_ioctl_announce(struct feed *feed, const struct card *card, const struct sensors *sensors)
{
	autofree char *path = format_text("%s/dev/dri/%s", probe_sysroot(), card->render_node);

	if (!*card->render_node || access(path, R_OK | W_OK) < 0)
		return;
	add_queries(feed, node_new(card, path), sensors);
	add_blocks(feed, node_new(card, path));
}
