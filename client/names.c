/* SPDX-License-Identifier: MIT */
#include "protocol/text.h"
#include "protocol/value.h"

const char *gpuc_unit_name(enum gpuc_unit unit)
{
	return unit_name(unit);
}

const char *gpuc_status_name(enum gpuc_status status)
{
	return status_name(status);
}

const char *gpuc_scope_name(enum gpuc_scope scope)
{
	return scope_name(scope);
}

const char *gpuc_combine_name(enum gpuc_combine combine)
{
	return combine_name(combine);
}

const char *gpuc_delimiter_name(enum gpuc_delimiter delimiter)
{
	return delimiter_name(delimiter);
}

const char *gpuc_view_method_name(enum gpuc_view_method method)
{
	return view_method_name(method);
}

const char *gpuc_range_kind_name(enum gpuc_range_kind kind)
{
	return range_kind_name(kind);
}

const char *gpuc_skip_name(enum gpuc_skip skip)
{
	return skip_name(skip);
}

const char *gpuc_value_flag_name(uint32_t flag)
{
	return value_flag_name(flag);
}

const char *gpuc_counter_flag_name(uint32_t flag)
{
	return counter_flag_name(flag);
}

const char *gpuc_frame_flag_name(uint32_t flag)
{
	return frame_flag_name(flag);
}

void gpuc_clean_text(char *destination, size_t size, const char *source)
{
	text_clean(destination, size, source);
}
