/* SPDX-License-Identifier: MIT */
#include "cli/listing.h"
#include "cli/print.h"
#include "protocol/util.h"

static void write_to_stream(void *stream, const char *text, size_t size)
{
	fwrite(text, 1, size, stream);
}

yajl_gen listing_begin(FILE *stream)
{
	yajl_gen json = must(yajl_gen_alloc(NULL));

	yajl_gen_config(json, yajl_gen_print_callback, write_to_stream, stream);
	return json;
}

void listing_end(yajl_gen json, FILE *stream)
{
	yajl_gen_free(json);
	fputc('\n', stream);
}

void listing_string(yajl_gen json, const char *text)
{
	autofree char *clean = text_cleaned(text);

	yajl_gen_string(json, (const unsigned char *)clean, strlen(clean));
}

void listing_text(yajl_gen json, const char *key, const char *text)
{
	listing_string(json, key);
	listing_string(json, text);
}

void listing_integer(yajl_gen json, const char *key, uint64_t number)
{
	listing_string(json, key);
	yajl_gen_integer(json, (long long)number);
}

void listing_values(yajl_gen json, const struct gpuc_values *values)
{
	size_t length = values ? gpuc_values_to_json(values, NULL, 0) : 0;
	autofree char *text = must(malloc(length + 1));

	if (values)
		gpuc_values_to_json(values, text, length + 1);
	listing_string(json, "values");

	/* This is how yajl takes text that is JSON already. */
	yajl_gen_number(json, values ? text : "{}", values ? length : 2);
}

void listing_open_array(yajl_gen json, const char *key)
{
	listing_string(json, key);
	yajl_gen_array_open(json);
}

void listing_device(yajl_gen json, const struct gpuc_device *device)
{
	yajl_gen_map_open(json);
	listing_text(json, "id", gpuc_device_get_id(device));
	listing_text(json, "name", gpuc_device_get_name(device));
	listing_text(json, "driver", gpuc_device_get_driver(device));
	yajl_gen_map_close(json);
}

void listing_counter_members(yajl_gen json, const struct gpuc_counter *counter)
{
	listing_text(json, "name", gpuc_counter_get_name(counter));
	listing_text(json, "unit", gpuc_unit_name(gpuc_counter_get_unit(counter)));
	listing_text(json, "combine", gpuc_combine_name(gpuc_counter_get_combine(counter)));
	listing_text(json, "description", gpuc_counter_get_description(counter));
}
