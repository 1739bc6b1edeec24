/* SPDX-License-Identifier: MIT */
/*
 * Makes each fragment shader count its invocations by region, so that counts follow where a program
 * really drew. The result repeats types and inputs, which SPIR-V forbids and lavapipe accepts.
 */
#include "tests/models/mali.h"

#define HEADER_WORDS 5
#define BOUND 3 /* The header's word that holds the first unused ID. */
#define ADDED_WORDS 256

/* Numbers from the SPIR-V specification. */
enum opcode {
	OP_LINE = 8,
	OP_MEMORY_MODEL = 14,
	OP_ENTRY_POINT = 15,
	OP_CAPABILITY = 17,
	OP_TYPE_VOID = 19,
	OP_TYPE_INT = 21,
	OP_TYPE_FLOAT = 22,
	OP_TYPE_VECTOR = 23,
	OP_TYPE_POINTER = 32,
	OP_TYPE_FORWARD_POINTER = 39,
	OP_CONSTANT = 43,
	OP_FUNCTION = 54,
	OP_VARIABLE = 59,
	OP_LOAD = 61,
	OP_DECORATE = 71,
	OP_COMPOSITE_EXTRACT = 81,
	OP_CONVERT_F_TO_U = 109,
	OP_U_CONVERT = 113,
	OP_CONVERT_U_TO_PTR = 120,
	OP_I_ADD = 128,
	OP_I_MUL = 132,
	OP_U_DIV = 134,
	OP_U_MOD = 137,
	OP_ATOMIC_I_ADD = 234,
	OP_LABEL = 248,
	OP_NO_LINE = 317,
};

enum {
	CAPABILITY_GEOMETRY = 2,
	CAPABILITY_INT64 = 11,
	CAPABILITY_ADDRESSES = 5347,
	ADDRESSING_PHYSICAL = 5348,
	STORAGE_INPUT = 1,
	STORAGE_PHYSICAL = 5349,
	STAGE_FRAGMENT = 4,
	DECORATION_BUILT_IN = 11,
	DECORATION_FLAT = 14,
	BUILT_IN_LAYER = 9,
	BUILT_IN_FRAG_COORD = 15,
};

/* The IDs that are declared here, counted from the module's bound. */
enum name {
	UINT,
	ULONG,
	FLOAT,
	VEC4,
	VEC4_INPUT,
	UINT_INPUT,
	UINT_POINTER,
	COORD,
	LAYER,
	ZERO,
	ONE,
	FOUR,
	REGION,
	SIDE,
	LAYERS,
	TALLY,
	NAME_COUNT,
};

struct editor {
	uint32_t *words;
	size_t count;
	uint32_t first_id, next_id;
};

#define ID(name) (editor->first_id + (name))
#define EMIT(opcode, ...)                                                                          \
	emit(editor, opcode, (uint32_t[]){ __VA_ARGS__ }, sizeof((uint32_t[]){ __VA_ARGS__ }) / 4)
/* An instruction with a result, whose ID it gives. */
#define VALUE(opcode, type, ...)                                                                   \
	emit_value(editor, opcode, (uint32_t[]){ ID(type), 0, __VA_ARGS__ },                       \
		   2 + sizeof((uint32_t[]){ __VA_ARGS__ }) / 4)

static void emit(struct editor *editor, enum opcode opcode, const uint32_t *operands, size_t count)
{
	editor->words[editor->count++] = (count + 1) << 16 | opcode;
	memcpy(editor->words + editor->count, operands, count * sizeof(*operands));
	editor->count += count;
}

static uint32_t emit_value(struct editor *editor, enum opcode opcode, uint32_t *operands,
			   size_t count)
{
	operands[1] = editor->next_id++;
	emit(editor, opcode, operands, count);
	return operands[1];
}

static void declare(struct editor *editor, uint64_t tally)
{
	EMIT(OP_DECORATE, ID(COORD), DECORATION_BUILT_IN, BUILT_IN_FRAG_COORD);
	EMIT(OP_DECORATE, ID(LAYER), DECORATION_BUILT_IN, BUILT_IN_LAYER);
	EMIT(OP_DECORATE, ID(LAYER), DECORATION_FLAT);
	EMIT(OP_TYPE_INT, ID(UINT), 32, 0);
	EMIT(OP_TYPE_INT, ID(ULONG), 64, 0);
	EMIT(OP_TYPE_FLOAT, ID(FLOAT), 32);
	EMIT(OP_TYPE_VECTOR, ID(VEC4), ID(FLOAT), 4);
	EMIT(OP_TYPE_POINTER, ID(VEC4_INPUT), STORAGE_INPUT, ID(VEC4));
	EMIT(OP_TYPE_POINTER, ID(UINT_INPUT), STORAGE_INPUT, ID(UINT));
	EMIT(OP_TYPE_POINTER, ID(UINT_POINTER), STORAGE_PHYSICAL, ID(UINT));
	EMIT(OP_VARIABLE, ID(VEC4_INPUT), ID(COORD), STORAGE_INPUT);
	EMIT(OP_VARIABLE, ID(UINT_INPUT), ID(LAYER), STORAGE_INPUT);
	EMIT(OP_CONSTANT, ID(UINT), ID(ZERO), 0);
	EMIT(OP_CONSTANT, ID(UINT), ID(ONE), 1);
	EMIT(OP_CONSTANT, ID(UINT), ID(FOUR), 4);
	EMIT(OP_CONSTANT, ID(UINT), ID(REGION), REGION_SIZE);
	EMIT(OP_CONSTANT, ID(UINT), ID(SIDE), TALLY_SIDE);
	EMIT(OP_CONSTANT, ID(UINT), ID(LAYERS), TALLY_LAYERS);
	EMIT(OP_CONSTANT, ID(ULONG), ID(TALLY), (uint32_t)tally, tally >> 32);
}

/* atomicAdd(tally[gl_Layer][gl_FragCoord.y / 64][gl_FragCoord.x / 64], 1) */
static void count_fragment(struct editor *editor)
{
	uint32_t coord = VALUE(OP_LOAD, VEC4, ID(COORD));
	uint32_t index = VALUE(OP_LOAD, UINT, ID(LAYER));

	index = VALUE(OP_U_MOD, UINT, index, ID(LAYERS));
	for (uint32_t axis = 2; axis-- > 0;) {
		uint32_t place = VALUE(OP_COMPOSITE_EXTRACT, FLOAT, coord, axis);

		place = VALUE(OP_CONVERT_F_TO_U, UINT, place);
		place = VALUE(OP_U_DIV, UINT, place, ID(REGION));
		index = VALUE(OP_I_MUL, UINT, index, ID(SIDE));
		index = VALUE(OP_I_ADD, UINT, index, place);
	}

	uint32_t address = VALUE(OP_I_MUL, UINT, index, ID(FOUR));

	address = VALUE(OP_U_CONVERT, ULONG, address);
	address = VALUE(OP_I_ADD, ULONG, address, ID(TALLY));
	address = VALUE(OP_CONVERT_U_TO_PTR, UINT_POINTER, address);
	VALUE(OP_ATOMIC_I_ADD, UINT, address, ID(ONE), ID(ZERO), ID(ONE));
}

static enum opcode opcode_of(const uint32_t *instruction)
{
	return *instruction & 0xffff;
}

static bool may_precede_code(enum opcode opcode)
{
	return opcode == OP_LABEL || opcode == OP_VARIABLE || opcode == OP_LINE ||
	       opcode == OP_NO_LINE;
}

/* Returns whether the module has a fragment shader. Only its first is changed. */
static bool edit(struct editor *editor, const uint32_t *at, const uint32_t *end, uint64_t tally)
{
	bool is_declared = false, is_due = false;
	uint32_t entry = 0;

	EMIT(OP_CAPABILITY, CAPABILITY_GEOMETRY);
	EMIT(OP_CAPABILITY, CAPABILITY_INT64);
	EMIT(OP_CAPABILITY, CAPABILITY_ADDRESSES);
	for (; at < end; at += *at >> 16) {
		enum opcode opcode = opcode_of(at);

		if (!is_declared && opcode >= OP_TYPE_VOID && opcode <= OP_TYPE_FORWARD_POINTER) {
			declare(editor, tally);
			is_declared = true;
		}
		if (is_due && !may_precede_code(opcode)) {
			count_fragment(editor);
			is_due = false;
		}

		uint32_t *copy = editor->words + editor->count;

		emit(editor, opcode, at + 1, (*at >> 16) - 1);
		if (opcode == OP_MEMORY_MODEL) {
			copy[1] = ADDRESSING_PHYSICAL;
		} else if (opcode == OP_ENTRY_POINT && at[1] == STAGE_FRAGMENT && !entry) {
			entry = at[2];
			copy[0] += 2 << 16;
			editor->words[editor->count++] = ID(COORD);
			editor->words[editor->count++] = ID(LAYER);
		} else if (opcode == OP_FUNCTION) {
			is_due = at[2] == entry;
		}
	}
	return entry;
}

static VkResult create_module(VkDevice handle, const VkShaderModuleCreateInfo *info,
			      const VkAllocationCallbacks *allocator, VkShaderModule *ret)
{
	struct device *device = device_of(handle);
	size_t count = info->codeSize / sizeof(uint32_t);
	autofree uint32_t *words = allocate(count + ADDED_WORDS, sizeof(*words));
	struct editor editor = { words, HEADER_WORDS, info->pCode[BOUND],
				 info->pCode[BOUND] + NAME_COUNT };
	VkShaderModuleCreateInfo edited = *info;

	memcpy(words, info->pCode, HEADER_WORDS * sizeof(*words));
	if (edit(&editor, info->pCode + HEADER_WORDS, info->pCode + count,
		 (uintptr_t)mali_fragments(device)->words)) {
		words[BOUND] = editor.next_id;
		edited.pCode = words;
		edited.codeSize = editor.count * sizeof(*words);
	}
	return device->next.CreateShaderModule(handle, &edited, allocator, ret);
}

const struct hook mali_shader_hooks[] = {
	HOOK(CreateShaderModule, create_module),
	{ 0 },
};
