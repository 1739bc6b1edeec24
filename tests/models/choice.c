/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>

#include "protocol/util.h"
#include "tests/models/choice.h"

#define NAVI (BIT(MODEL_NAVI21) | BIT(MODEL_NAVI31) | BIT(MODEL_NAVI48))
#define AMD (NAVI | BIT(MODEL_RADV))
#define MALI BIT(MODEL_MALI)

struct word {
	const char *name;
	uint32_t models;
};

static const struct word models[MODEL_COUNT] = {
	[MODEL_NAVI21] = { "navi21", UINT32_MAX }, [MODEL_NAVI31] = { "navi31", UINT32_MAX },
	[MODEL_NAVI48] = { "navi48", UINT32_MAX }, [MODEL_RADV] = { "radv", UINT32_MAX },
	[MODEL_MALI] = { "mali", UINT32_MAX },
};

static const struct word variants[VARIANT_COUNT] = {
	[VARIANT_BUSY] = { "busy", AMD },
	[VARIANT_HOT] = { "hot", AMD },
	[VARIANT_LOST] = { "lost", UINT32_MAX },
	[VARIANT_NO_SPLIT] = { "no-split", NAVI },
	[VARIANT_NO_VMID] = { "no-vmid", NAVI },
	[VARIANT_OVERLAP] = { "overlap", AMD },
	[VARIANT_PCI] = { "pci", AMD },
	[VARIANT_REFUSES] = { "refuses", UINT32_MAX },
	[VARIANT_SHORT] = { "short", NAVI },
	[VARIANT_ABSURD] = { "absurd", MALI },
	[VARIANT_MERGED] = { "merged", MALI },
	[VARIANT_NO_MEMORY] = { "no-memory", MALI },
	[VARIANT_ODD_ALIGNMENT] = { "odd-alignment", MALI },
	[VARIANT_ONE_COUNTER] = { "one-counter", MALI },
	[VARIANT_OTHER_IDS] = { "other-ids", MALI },
	[VARIANT_ROTATED] = { "rotated", MALI },
	[VARIANT_WIDE_STRIDE] = { "wide-stride", MALI },
	[VARIANT_ZEROS] = { "zeros", MALI },
};

static int find_word(const char *kind, const struct word *words, int count, enum model model,
		     const char *text, size_t length)
{
	for (int i = 0; i < count; i++)
		if (words[i].models & BIT(model) && strlen(words[i].name) == length &&
		    strncmp(words[i].name, text, length) == 0)
			return i;

	fprintf(stderr, "with-model: no %s '%.*s'; choose from", kind, (int)length, text);
	for (int i = 0; i < count; i++)
		if (words[i].models & BIT(model))
			fprintf(stderr, " %s", words[i].name);
	fputc('\n', stderr);
	return -EINVAL;
}

int variants_parse(const char *list, enum model model, uint32_t *ret)
{
	*ret = 0;
	while (*list) {
		size_t length = strcspn(list, ",");
		int variant = find_word("variant", variants, VARIANT_COUNT, model, list, length);

		if (variant < 0)
			return variant;
		*ret |= BIT(variant);
		list += length + (list[length] == ',');
	}
	return 0;
}

int choice_parse(const char *text, struct choice *ret)
{
	size_t length = strcspn(text, ":");
	int model = find_word("model", models, MODEL_COUNT, 0, text, length);

	if (model < 0)
		return model;
	ret->model = model;
	return variants_parse(text + length + (text[length] == ':'), model, &ret->variants);
}
