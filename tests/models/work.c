/* SPDX-License-Identifier: MIT */
/* What each command costs an AMD chip. docs/testing.md gives the same figures. */
#include "tests/models/amd.h"

#define WAVE_SIZE 32

struct request {
	enum quantity quantity;
	uint64_t bytes;
};

/* Each size takes half of what is left, so that a formula which forgets one comes out wrong. */
static uint64_t split_into_requests(struct counts *work, const struct request *sizes,
				    uint64_t bytes)
{
	uint64_t requests = 0;

	for (;; sizes++) {
		uint64_t count = sizes->bytes == 32 ? (bytes + 31) / 32 : bytes / 2 / sizes->bytes;

		work->of[sizes->quantity] += count;
		requests += count;
		if (sizes->bytes == 32)
			return requests;
		bytes -= count * sizes->bytes;
	}
}

static void add_traffic(struct counts *work, uint64_t read, uint64_t written)
{
	static const struct request reads[] = {
		{ Q_READ_128, 128 }, { Q_READ_96, 96 }, { Q_READ_64, 64 }, { Q_READ_32, 32 }
	};
	static const struct request writes[] = { { Q_WRITE_64, 64 }, { Q_WRITE_32, 32 } };
	static const struct request gfx12_reads[] = {
		{ Q_READ_256_PACKED, 256 }, { Q_READ_256, 256 }, { Q_READ_128_PACKED, 128 },
		{ Q_READ_128, 128 },        { Q_READ_64, 64 },   { Q_READ_32, 32 },
	};
	static const struct request gfx12_writes[] = {
		{ Q_WRITE_256_PACKED, 256 }, { Q_WRITE_256, 256 }, { Q_WRITE_128_PACKED, 128 },
		{ Q_WRITE_128, 128 },        { Q_WRITE_64, 64 },   { Q_WRITE_32, 32 },
	};
	bool is_gfx12 = choice.model == MODEL_NAVI48;
	/* RADV counts a 64-byte write as 96 bytes, so its programs make none. */
	const struct request *narrow = writes + (choice.model == MODEL_RADV);
	uint64_t units = (read + 31) / 32 + (written + 31) / 32;

	split_into_requests(work, is_gfx12 ? gfx12_reads : reads, read);
	work->of[Q_WRITES] = split_into_requests(work, is_gfx12 ? gfx12_writes : narrow, written);
	work->of[Q_DRAM_UNITS] = units;
	work->of[Q_L2_REQUESTS] += 2 * units;
	work->of[Q_L2_MISSES] += units;
	work->of[Q_BUSY] = units + 1;
}

/* Returns how many cycles they take. */
static uint64_t add_waves(struct counts *work, uint64_t threads, VkFlags stage)
{
	static const uint64_t each[Q_COUNT] = {
		[Q_WAVES] = 1,       [Q_VALU] = 40,        [Q_VALU_CYCLES] = 48,  [Q_SALU] = 10,
		[Q_SMEM] = 3,        [Q_LDS] = 5,          [Q_LDS_CONFLICTS] = 6, [Q_LOADS] = 4,
		[Q_STORES] = 2,      [Q_L0_REQUESTS] = 16, [Q_L0_MISSES] = 4,     [Q_L1_MISSES] = 2,
		[Q_L2_REQUESTS] = 2, [Q_TEXTURE_BUSY] = 2, [Q_L0_STALLED] = 1,
	};
	uint64_t waves = (threads + WAVE_SIZE - 1) / WAVE_SIZE;

	work->of[Q_BUSY] = 8 * waves;
	if (gpu->bank.stages & stage) {
		for (size_t i = 0; i < Q_COUNT; i++)
			work->of[i] += each[i] * waves;
		work->of[Q_THREADS] = threads;
	}
	return work->of[Q_BUSY];
}

static void submit_transfer(struct batch *batch, const struct op *op)
{
	struct counts work = { 0 };

	add_traffic(&work, op->index, op->count);
	if (gpu->bank.counts_blits || gpu->bank.sampler != batch->device->number)
		bank_add(&work);
}

static void submit_draw(struct batch *batch, const struct op *op)
{
	struct counts work = { 0 };
	uint64_t cycles =
		add_waves(&work, op->count * op->index, VK_GPA_SQ_SHADER_STAGE_GS_BIT_AMD);
	uint64_t triangles = op->count / 3 * op->index;

	work.of[Q_GEOMETRY_BUSY] = cycles / 2;
	work.of[Q_PIXEL_BUSY] = cycles * 3 / 4;
	work.of[Q_DEPTH_BUSY] = cycles / 8;
	work.of[Q_PRIMITIVES_IN] = work.of[Q_PRIMITIVES_OUT] = triangles;
	work.of[Q_Z_PASSED] = 3 * triangles;
	work.of[Q_Z_FAILED] = triangles;
	bank_add(&work);
}

static void submit_dispatch(struct batch *batch, const struct op *op)
{
	struct counts work = { 0 };
	uint64_t cycles =
		add_waves(&work, op->count * WAVE_SIZE, VK_GPA_SQ_SHADER_STAGE_CS_BIT_AMD);

	work.of[Q_COMPUTE_BUSY] = cycles;
	bank_add(&work);
}

static void record_transfer(VkCommandBuffer handle, uint64_t read, uint64_t written)
{
	static const struct op_type type = { .submit = submit_transfer, .is_work = true };

	record(handle, (struct op){ &type, .index = read, .count = written });
}

static void record_draw(VkCommandBuffer handle, uint32_t vertices, uint32_t instances)
{
	static const struct op_type type = { .submit = submit_draw, .is_work = true };

	record(handle, (struct op){ &type, .index = instances, .count = vertices });
}

static void copy_buffer(VkCommandBuffer handle, VkBuffer from, VkBuffer to, uint32_t count,
			const VkBufferCopy *regions)
{
	for (uint32_t i = 0; i < count; i++)
		record_transfer(handle, regions[i].size, regions[i].size);
	device_of(handle)->next.CmdCopyBuffer(handle, from, to, count, regions);
}

static void copy_buffer2(VkCommandBuffer handle, const VkCopyBufferInfo2 *info)
{
	for (uint32_t i = 0; i < info->regionCount; i++)
		record_transfer(handle, info->pRegions[i].size, info->pRegions[i].size);
	device_of(handle)->next.CmdCopyBuffer2(handle, info);
}

static void fill_buffer(VkCommandBuffer handle, VkBuffer to, VkDeviceSize offset, VkDeviceSize size,
			uint32_t value)
{
	const struct buffer *buffer = object_find(KIND_BUFFER, HANDLE(to));

	record_transfer(handle, 0, size == VK_WHOLE_SIZE ? buffer->size - offset : size);
	device_of(handle)->next.CmdFillBuffer(handle, to, offset, size, value);
}

static void update_buffer(VkCommandBuffer handle, VkBuffer to, VkDeviceSize offset,
			  VkDeviceSize size, const void *data)
{
	record_transfer(handle, 0, size);
	device_of(handle)->next.CmdUpdateBuffer(handle, to, offset, size, data);
}

static void draw(VkCommandBuffer handle, uint32_t vertices, uint32_t instances,
		 uint32_t first_vertex, uint32_t first_instance)
{
	record_draw(handle, vertices, instances);
	device_of(handle)->next.CmdDraw(handle, vertices, instances, first_vertex, first_instance);
}

static void draw_indexed(VkCommandBuffer handle, uint32_t indices, uint32_t instances,
			 uint32_t first_index, int32_t offset, uint32_t first_instance)
{
	record_draw(handle, indices, instances);
	device_of(handle)->next.CmdDrawIndexed(handle, indices, instances, first_index, offset,
					       first_instance);
}

static void draw_multi(VkCommandBuffer handle, uint32_t count, const VkMultiDrawInfoEXT *draws,
		       uint32_t instances, uint32_t first_instance, uint32_t stride)
{
	for (size_t i = 0; i < count; i++)
		record_draw(handle,
			    ((const VkMultiDrawInfoEXT *)((const char *)draws + i * stride))
				    ->vertexCount,
			    instances);
	device_of(handle)->next.CmdDrawMultiEXT(handle, count, draws, instances, first_instance,
						stride);
}

static void draw_multi_indexed(VkCommandBuffer handle, uint32_t count,
			       const VkMultiDrawIndexedInfoEXT *draws, uint32_t instances,
			       uint32_t first_instance, uint32_t stride, const int32_t *offset)
{
	for (size_t i = 0; i < count; i++)
		record_draw(handle,
			    ((const VkMultiDrawIndexedInfoEXT *)((const char *)draws + i * stride))
				    ->indexCount,
			    instances);
	device_of(handle)->next.CmdDrawMultiIndexedEXT(handle, count, draws, instances,
						       first_instance, stride, offset);
}

static void dispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
	static const struct op_type type = { .submit = submit_dispatch, .is_work = true };

	record(handle, (struct op){ &type, .count = (uint64_t)x * y * z });
	device_of(handle)->next.CmdDispatch(handle, x, y, z);
}

const struct hook work_hooks[] = {
	HOOK(CmdCopyBuffer, copy_buffer),
	HOOK(CmdCopyBuffer2, copy_buffer2),
	HOOK(CmdFillBuffer, fill_buffer),
	HOOK(CmdUpdateBuffer, update_buffer),
	HOOK(CmdDraw, draw),
	HOOK(CmdDrawIndexed, draw_indexed),
	HOOK(CmdDrawMultiEXT, draw_multi),
	HOOK(CmdDrawMultiIndexedEXT, draw_multi_indexed),
	HOOK(CmdDispatch, dispatch),
	{ 0 },
};
