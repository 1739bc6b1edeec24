/* SPDX-License-Identifier: MIT */
#include "cli/recordings/parser.h"

#include <stdbool.h>
#include <yajl/yajl_parse.h>

#include "cli/base/memory.h"
#include "protocol/util.h"

#define DEPTH_MAX 64
#define NODES_MAX (1 << 21)
#define EXACT_INTEGER_MAX (UINT64_C(1) << 53)
/* No measurement comes near this, and sums of smaller numbers stay finite even as floats. */
#define MAGNITUDE_MAX 1e30

struct parser {
	yajl_handle yajl;

	struct node *nodes;
	size_t node_count, node_capacity;
	size_t open[DEPTH_MAX], depth;
	size_t root_length; /* in bytes, once it has closed */

	char *text; /* as long as the line, so it never moves while nodes point into it */
	size_t text_used, text_capacity;
	const char *key;
	size_t key_length;
};

static const char *keep_text(struct parser *parser, const void *text, size_t length)
{
	char *copy = parser->text + parser->text_used;

	*(char *)mempcpy(copy, text, length) = '\0';
	parser->text_used += length + 1;
	return copy;
}

/* Returns NULL to refuse the line. */
static struct node *add_node(struct parser *parser, enum node_type type)
{
	bool second_root = parser->depth == 0 && parser->node_count > 0;

	if (second_root || parser->node_count == NODES_MAX)
		return NULL;
	array_reach(parser->nodes, &parser->node_capacity, parser->node_count);

	struct node *node = &parser->nodes[parser->node_count++];

	node->type = type;
	node->size = 1;
	node->key = parser->key;
	node->key_length = MIN(parser->key_length, UINT16_MAX);
	parser->key = "";
	parser->key_length = 0;
	return node;
}

/* One division of two exact doubles rounds as strtod() does, in a fraction of its time. */
static bool read_short_decimal(const char *text, size_t length, double *ret)
{
	uint64_t digits = 0, divisor = 1;
	bool in_fraction = false;

	if (length > 19)
		return false;
	for (size_t i = 0; i < length; i++) {
		if (text[i] == '.') {
			in_fraction = true;
			continue;
		}
		if (text[i] < '0' || text[i] > '9')
			return false;
		digits = digits * 10 + (uint64_t)(text[i] - '0');
		divisor *= in_fraction ? 10 : 1;
	}
	*ret = (double)digits / (double)divisor;
	return digits <= EXACT_INTEGER_MAX;
}

static int on_number(void *data, const char *text, size_t length)
{
	struct node *node = add_node(data, NODE_NUMBER);

	if (node && !read_short_decimal(text, length, &node->number)) {
		double number = strtod(keep_text(data, text, length), NULL);

		node->number = fabs(number) < MAGNITUDE_MAX ? number : NAN;
	}
	return node != NULL;
}

static int on_string(void *data, const unsigned char *text, size_t length)
{
	struct node *node = add_node(data, NODE_STRING);

	if (node)
		node->string = keep_text(data, text, length);
	return node != NULL;
}

static int on_key(void *data, const unsigned char *text, size_t length)
{
	struct parser *parser = data;

	parser->key = keep_text(parser, text, length);
	parser->key_length = length;
	return true;
}

static int on_null(void *data)
{
	return add_node(data, NODE_OTHER) != NULL;
}

static int on_boolean(void *data, int value)
{
	return on_null(data);
}

static int open_node(struct parser *parser, enum node_type type)
{
	if (parser->depth == DEPTH_MAX || !add_node(parser, type))
		return false;
	parser->open[parser->depth++] = parser->node_count - 1;
	return true;
}

static int on_object(void *data)
{
	return open_node(data, NODE_OBJECT);
}

static int on_array(void *data)
{
	return open_node(data, NODE_ARRAY);
}

static int on_end(void *data)
{
	struct parser *parser = data;
	size_t start = parser->open[--parser->depth];

	parser->nodes[start].size = parser->node_count - start;
	if (parser->depth == 0)
		parser->root_length = yajl_get_bytes_consumed(parser->yajl);
	return true;
}

static void start_afresh(struct parser *parser)
{
	static const yajl_callbacks callbacks = {
		.yajl_null = on_null,
		.yajl_boolean = on_boolean,
		.yajl_number = on_number,
		.yajl_string = on_string,
		.yajl_start_map = on_object,
		.yajl_map_key = on_key,
		.yajl_end_map = on_end,
		.yajl_start_array = on_array,
		.yajl_end_array = on_end,
	};

	if (parser->yajl)
		yajl_free(parser->yajl);
	parser->yajl = must(yajl_alloc(&callbacks, NULL, parser));
	yajl_config(parser->yajl, yajl_allow_multiple_values, 1);
	/* A name in another encoding should cost its odd letters, not its frame. */
	yajl_config(parser->yajl, yajl_dont_validate_strings, 1);
}

struct parser *parser_new(void)
{
	struct parser *parser = must(calloc(1, sizeof(*parser)));

	start_afresh(parser);
	return parser;
}

void parser_free(struct parser *parser)
{
	yajl_free(parser->yajl);
	free(parser->nodes);
	free(parser->text);
	free(parser);
}

const struct node *parser_parse(struct parser *parser, const char *line, size_t length)
{
	array_reach(parser->text, &parser->text_capacity, length);
	parser->node_count = parser->depth = parser->text_used = parser->key_length = 0;
	parser->root_length = SIZE_MAX;
	parser->key = "";

	/* Half a token after the object would otherwise wait in yajl, and spoil the next line. */
	if (yajl_parse(parser->yajl, (const unsigned char *)line, length) == yajl_status_ok &&
	    parser->root_length == length && parser->nodes->type == NODE_OBJECT)
		return parser->nodes;
	start_afresh(parser);
	return NULL;
}
