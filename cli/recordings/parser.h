/* SPDX-License-Identifier: MIT */
/* One line of JSON as a tree. yajl's own tree allocates for every value; this reuses one array. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

enum node_type {
	NODE_OTHER, /* null, true or false */
	NODE_NUMBER,
	NODE_STRING,
	NODE_ARRAY,
	NODE_OBJECT,
};

/* Its children follow it in memory. Text is as the file had it, not yet clean. */
struct node {
	const char *key; /* "" outside an object */
	union {
		double number;
		const char *string;
	};
	uint32_t size; /* how many nodes it spans, itself included */
	uint16_t key_length;
	uint8_t type;
};

struct parser *parser_new(void);
void parser_free(struct parser *parser);

/* Returns the object, which lasts until the next call, or NULL unless the trimmed line is one. */
const struct node *parser_parse(struct parser *parser, const char *line, size_t length);

/* The parent may be NULL, here and below. */
#define node_for_each(child, parent)                                                               \
	for (const struct node *(child) = (parent) ? (parent) + 1 : NULL;                          \
	     (child) && (child) < (parent) + (parent)->size; (child) += (child)->size)

static inline const struct node *node_get(const struct node *object, const char *key)
{
	size_t length = strlen(key);

	node_for_each(member, object)
		if (member->key_length == length && memcmp(member->key, key, length) == 0)
			return member;
	return NULL;
}

static inline double node_number(const struct node *node)
{
	return node && node->type == NODE_NUMBER ? node->number : NAN;
}

static inline const char *node_string(const struct node *node)
{
	return node && node->type == NODE_STRING ? node->string : "";
}

static inline double node_get_number(const struct node *object, const char *key)
{
	return node_number(node_get(object, key));
}

static inline const char *node_get_string(const struct node *object, const char *key)
{
	return node_string(node_get(object, key));
}
