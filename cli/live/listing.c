/* SPDX-License-Identifier: MIT */
#include "cli/live/listing.h"

void write_device(struct writer *json, const struct gpuc_device *device)
{
	begin_object(json, NULL);
	write_text(json, "id", gpuc_device_get_id(device));
	write_text(json, "name", gpuc_device_get_name(device));
	write_text(json, "driver", gpuc_device_get_driver(device));
	end_object(json);
}

void write_counter_members(struct writer *json, const struct gpuc_counter *counter)
{
	write_text(json, "name", gpuc_counter_get_name(counter));
	write_text(json, "unit", gpuc_unit_name(gpuc_counter_get_unit(counter)));
	write_text(json, "combine", gpuc_combine_name(gpuc_counter_get_combine(counter)));
	write_text(json, "description", gpuc_counter_get_description(counter));
}
