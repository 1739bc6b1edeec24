/* SPDX-License-Identifier: MIT */
#ifndef GPUC_H
#define GPUC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The base unit of a value. The first eleven equal VkPerformanceCounterUnitKHR. */
enum gpuc_unit {
	GPUC_UNIT_GENERIC = 0,
	GPUC_UNIT_PERCENTAGE = 1,
	GPUC_UNIT_NANOSECONDS = 2,
	GPUC_UNIT_BYTES = 3,
	GPUC_UNIT_BYTES_PER_SECOND = 4,
	GPUC_UNIT_KELVIN = 5,
	GPUC_UNIT_WATTS = 6,
	GPUC_UNIT_VOLTS = 7,
	GPUC_UNIT_AMPS = 8,
	GPUC_UNIT_HERTZ = 9,
	GPUC_UNIT_CYCLES = 10,
	GPUC_UNIT_JOULES = 1000,
	GPUC_UNIT_RPM = 1001,
};

/** Whether a value has a number, or why it has none. Without a number it reads as NaN. */
enum gpuc_status {
	GPUC_STATUS_OK,            /**< Measured. */
	GPUC_STATUS_ESTIMATED,     /**< Scaled up from a part, or derived from nearby readings. */
	GPUC_STATUS_NOT_SCHEDULED, /**< Nothing measured it this time. */
	GPUC_STATUS_UNSUPPORTED,   /**< This device, driver or program cannot measure it. */
	GPUC_STATUS_ASLEEP,        /**< Reading it would have woken the GPU. */
	GPUC_STATUS_BUSY,          /**< Something else holds the hardware. */
	GPUC_STATUS_FAILED,        /**< The source broke, hung or gave an impossible number. */
};

/** What else to know when reading a value. */
enum gpuc_value_flag {
	GPUC_VALUE_DEVICE_WIDE = 1 << 0,   /**< In a frame: other programs' work counts too. */
	GPUC_VALUE_POINT = 1 << 1,         /**< Read at one instant, not over the interval. */
	GPUC_VALUE_CLOCKS_PINNED = 1 << 2, /**< Measured while a profiling clock mode was held. */
};

/** What one value of a counter describes. */
enum gpuc_scope {
	GPUC_SCOPE_DEVICE,
	GPUC_SCOPE_PROCESS,
	GPUC_SCOPE_FRAME,
	GPUC_SCOPE_REGION,
};

/** How a counter's values combine into one for a longer interval. */
enum gpuc_combine {
	GPUC_COMBINE_SUM,
	GPUC_COMBINE_MEAN,
	GPUC_COMBINE_LAST,
};

/** What else to know before asking for a counter. */
enum gpuc_counter_flag {
	GPUC_COUNTER_SENSOR = 1 << 0,      /**< Sampled when a request names no counters. */
	GPUC_COUNTER_RESTRICTED = 1 << 1,  /**< Needs root, the gpuc group or polkit. */
	GPUC_COUNTER_UNLISTED = 1 << 2,    /**< Asked for by name: lists and globs leave it out. */
	GPUC_COUNTER_PINS_CLOCKS = 1 << 3, /**< Reading it changes the GPU's speed. */
	GPUC_COUNTER_EXCLUSIVE = 1 << 4,   /**< Reading it keeps other programs off the GPU. */
};

/** What ended a frame. */
enum gpuc_delimiter {
	GPUC_DELIMITER_PRESENT,
	GPUC_DELIMITER_BOUNDARY, /**< A VK_EXT_frame_boundary mark. */
	GPUC_DELIMITER_SUBMIT,
	GPUC_DELIMITER_MARK, /**< The program's own call to this library. */
};

/** How a frame's views were counted. */
enum gpuc_view_method {
	GPUC_VIEWS_INFERRED, /**< From its render passes. */
	GPUC_VIEWS_LABELS,   /**< From its debug labels. */
	GPUC_VIEWS_MARKS,    /**< From the program's own calls to this library. */
};

/** What else to know when reading a frame. */
enum gpuc_frame_flag {
	GPUC_FRAME_TRUNCATED = 1 << 0,     /**< Closed at a limit, before its delimiter came. */
	GPUC_FRAME_UNCALIBRATED = 1 << 1,  /**< GPU start and end are placed by the CPU's clock. */
	GPUC_FRAME_CLOCKS_PINNED = 1 << 2, /**< Ran under a profiling clock mode. */
	GPUC_FRAME_EXCLUSIVE = 1 << 3, /**< Slowed by a capture: leave out of time statistics. */
};

/** What a timed range within a frame is. */
enum gpuc_range_kind {
	GPUC_RANGE_PASS,
	GPUC_RANGE_LABEL,
};

#ifdef __cplusplus
}
#endif

#endif
