/* SPDX-License-Identifier: MIT */
/**
 * @file
 * libgpuc reads GPU counters and per-frame GPU times from gpucd. Link with `pkg-config gpuc`.
 *
 * - A function that can fail returns a negative errno and leaves *ret alone. If it took a client,
 *   gpuc_client_get_error() then has one line for the user.
 * - What comes through a plain `**ret` is yours to free, and every free function takes NULL. What
 *   comes as a const pointer is borrowed from the object that gave it. An index past the end gives
 *   NULL.
 * - Use an object, and the sessions of a client, from one thread at a time. The library has no
 *   global state, starts no thread, calls nothing back, prints nothing and raises no signal.
 * - Times are on CLOCK_MONOTONIC. What was not measured is NaN, never 0.
 * - Text is UTF-8 without control characters, and never NULL unless that is stated.
 */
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
	GPUC_COUNTER_REGION_DEFAULT = 1
				      << 5, /**< Captured when a request for regions names none. */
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

/** Why a render pass has no grid of per-region counters. */
enum gpuc_skip {
	GPUC_SKIP_NONE,
	GPUC_SKIP_REUSABLE, /**< Its command buffer may be submitted more than once. */
	GPUC_SKIP_MULTIVIEW,
	GPUC_SKIP_SUSPENDED, /**< It is recorded in several pieces. */
	GPUC_SKIP_OFFSET,    /**< Its render area does not start at 0, 0. */
	GPUC_SKIP_PROTECTED,
	GPUC_SKIP_DENSITY_MAP,
	GPUC_SKIP_QUEUE_FAMILY, /**< Its queue lacks one of the counters. */
	GPUC_SKIP_TOO_LARGE,
	GPUC_SKIP_TOO_MANY, /**< Too many captured passes are in flight. */
	GPUC_SKIP_NO_MEMORY,
	GPUC_SKIP_DRIVER_LIMITS, /**< The driver's properties make no sense. */
	GPUC_SKIP_NO_DATA,       /**< The driver wrote only zeros. */
	GPUC_SKIP_UNKNOWN_ORDER, /**< Its regions cannot be placed. The frame's totals include it.
				  */
	GPUC_SKIP_OVERFLOW,      /**< The daemon did not take it in time. The totals include it. */
};

/** What a session streams. */
enum gpuc_stream {
	GPUC_STREAM_SAMPLES,   /**< One device's counters, every period. */
	GPUC_STREAM_FRAMES,    /**< Every frame of some programs. */
	GPUC_STREAM_PROCESSES, /**< Each process's use of each device, every period. */
	GPUC_STREAM_CGROUPS,   /**< The same, summed by cgroup. */
	GPUC_STREAM_PAUSE, /**< Nothing. While it is open, gpucd leaves the counter bank alone. */
};

/** What else a request asks for. */
enum gpuc_request_flag {
	GPUC_REQUEST_RANGES = 1 << 0,      /**< Time each render pass and labelled range. */
	GPUC_REQUEST_OWN_PROCESS = 1 << 1, /**< Only this process. Works in a sandbox too. */
	GPUC_REQUEST_INTERACTIVE = 1 << 2, /**< polkit may ask the user for a password. */
	GPUC_REQUEST_OWN_USER = 1 << 3, /**< Only this user's processes, whatever they may see. */
	GPUC_REQUEST_REGIONS = 1 << 4,  /**< Send a grid of per-region counters for each pass. */
	GPUC_REQUEST_SERIALIZE_REGIONS = 1 << 5, /**< Run captured regions one by one: steadier. */
};

/** What happened. Skip the types that you do not know: later releases may add some. */
enum gpuc_event_type {
	GPUC_EVENT_FRAME,   /**< See gpuc_event_get_frame(). */
	GPUC_EVENT_SAMPLE,  /**< See gpuc_event_get_values(). */
	GPUC_EVENT_USAGE,   /**< See gpuc_event_get_usage(). */
	GPUC_EVENT_LOST,    /**< A queue was full. See gpuc_event_get_lost_count(). */
	GPUC_EVENT_GAP,     /**< Measuring broke off: suspend, device loss or the daemon's exit. */
	GPUC_EVENT_END,     /**< The session's last event. See gpuc_event_get_error(). */
	GPUC_EVENT_DEVICES, /**< The devices may have changed: list them again. */
	GPUC_EVENT_REGIONS, /**< See gpuc_event_get_regions(). */
};

struct gpuc_client;  /**< A connection to the daemon. */
struct gpuc_list;    /**< A snapshot of devices, counters, blocks or programs. */
struct gpuc_device;  /**< One GPU, whichever sources read it. */
struct gpuc_counter; /**< The description of something that can be measured. */
struct gpuc_block;   /**< A part of a GPU's bank of hardware counters. */
struct gpuc_program; /**< A process that can send frames, on one device. */
struct gpuc_request; /**< What to ask of a session. */
struct gpuc_session; /**< A granted request, and its stream of events. */
struct gpuc_event;   /**< One item of a stream. */
struct gpuc_usage;   /**< One process's or cgroup's use of a device during a period. */
struct gpuc_values;  /**< The values of a frame, sample or usage. */
struct gpuc_value;   /**< A counter's name, number, unit, status and coverage. */
struct gpuc_frame;   /**< The frame aggregate: what one frame cost. */
struct gpuc_range;   /**< A render pass or labelled range within a frame. */
struct gpuc_regions; /**< The counters of one render pass, for each region of the picture. */
struct gpuc_marker;  /**< Reports frames that the program delimits itself. */

#pragma GCC visibility push(default)

/**
 * @name Clients
 * Listing and opening wait for the daemon's answer, and give -ETIMEDOUT after 30 s without one.
 * Events that arrive meanwhile are kept. If the daemon goes away, each session gets
 * GPUC_EVENT_GAP, and carries on once the client has reconnected, which it does by itself.
 * @{
 */

/**
 * Makes a client, which connects when first used. With a NULL `socket_path` it tries $GPUC_SOCKET
 * if that is set, and otherwise the system's daemon and then the user's own.
 */
int gpuc_client_new(const char *socket_path, struct gpuc_client **ret);

/** Also frees the sessions that are left. */
void gpuc_client_free(struct gpuc_client *client);

/**
 * Connects now, unless it is connected. Returns -ENOENT or -ECONNREFUSED if no daemon runs, and
 * -ECONNRESET if it left before answering.
 */
int gpuc_client_connect(struct gpuc_client *client);

/** Whether a daemon has answered, and had not left when events were last read. It never waits. */
bool gpuc_client_is_connected(const struct gpuc_client *client);

/** The socket that it is connected to, or NULL. It lasts until the next call on the client. */
const char *gpuc_client_get_socket_path(const struct gpuc_client *client);

/** Why the last failed call failed, in one line. It lasts until the next failure. */
const char *gpuc_client_get_error(const struct gpuc_client *client);

/**
 * A descriptor for your event loop, the same for the client's life. Whenever it is readable, call
 * gpuc_client_next_event() with a timeout of 0 until that returns 0.
 */
int gpuc_client_get_fd(const struct gpuc_client *client);

/**
 * Takes the next event, waiting up to `timeout_ms` for it, or for ever if that is negative.
 * Returns 1, 0 if there was none, or -EINTR if a signal handler ran. The event and all that it
 * lends last until the next call of this function, or until its session is freed. A steady stream
 * allocates no memory.
 */
int gpuc_client_next_event(struct gpuc_client *client, int timeout_ms,
			   const struct gpuc_event **ret);

/** Asks for GPUC_EVENT_DEVICES whenever a device comes, goes or is renamed. */
int gpuc_client_watch_devices(struct gpuc_client *client);

/**
 * @}
 * @name Lists
 * A list outlives its client. A `device` is an id or an index in decimal, or NULL for all.
 * @{
 */

/** Lists devices in the order of their indexes. */
int gpuc_client_list_devices(struct gpuc_client *client, struct gpuc_list **ret);
int gpuc_client_list_counters(struct gpuc_client *client, const char *device,
			      struct gpuc_list **ret);
int gpuc_client_list_blocks(struct gpuc_client *client, const char *device, struct gpuc_list **ret);
/** Lists the programs that the caller may follow: those under the layer, or that mark frames. */
int gpuc_client_list_programs(struct gpuc_client *client, struct gpuc_list **ret);

void gpuc_list_free(struct gpuc_list *list);
size_t gpuc_list_get_count(const struct gpuc_list *list);

/** Each of these gives NULL for a list of another kind. */
const struct gpuc_device *gpuc_list_get_device(const struct gpuc_list *list, size_t index);
const struct gpuc_counter *gpuc_list_get_counter(const struct gpuc_list *list, size_t index);
const struct gpuc_block *gpuc_list_get_block(const struct gpuc_list *list, size_t index);
const struct gpuc_program *gpuc_list_get_program(const struct gpuc_list *list, size_t index);

/** The same from one boot to the next, such as "pci-0000:03:00.0". */
const char *gpuc_device_get_id(const struct gpuc_device *device);
const char *gpuc_device_get_name(const struct gpuc_device *device);
const char *gpuc_device_get_driver(const struct gpuc_device *device);

const char *gpuc_counter_get_name(const struct gpuc_counter *counter);
const char *gpuc_counter_get_description(const struct gpuc_counter *counter);
/** The id of its device. */
const char *gpuc_counter_get_device(const struct gpuc_counter *counter);
/** What reads it, such as "drm". */
const char *gpuc_counter_get_source(const struct gpuc_counter *counter);
/** How it is derived from other counters, or "" if it is read directly. */
const char *gpuc_counter_get_formula(const struct gpuc_counter *counter);
enum gpuc_unit gpuc_counter_get_unit(const struct gpuc_counter *counter);
enum gpuc_scope gpuc_counter_get_scope(const struct gpuc_counter *counter);
enum gpuc_combine gpuc_counter_get_combine(const struct gpuc_counter *counter);
/** A set of enum gpuc_counter_flag. */
uint32_t gpuc_counter_get_flags(const struct gpuc_counter *counter);
uint64_t gpuc_counter_get_shortest_period_ns(const struct gpuc_counter *counter);

const char *gpuc_block_get_name(const struct gpuc_block *block);
const char *gpuc_block_get_device(const struct gpuc_block *block);
/** The driver's number for it, such as a VkGpaPerfBlockAMD. */
uint32_t gpuc_block_get_type(const struct gpuc_block *block);
/** As the driver gave them. */
uint32_t gpuc_block_get_flags(const struct gpuc_block *block);
uint32_t gpuc_block_get_instance_count(const struct gpuc_block *block);
uint32_t gpuc_block_get_highest_event(const struct gpuc_block *block);
/** How many events it can count at once. Any more take turns, and are estimated. */
uint32_t gpuc_block_get_slot_count(const struct gpuc_block *block);
/** How many of its hardware counters can only give a total, and how many can stream. */
uint32_t gpuc_block_get_global_only_slot_count(const struct gpuc_block *block);
uint32_t gpuc_block_get_streaming_slot_count(const struct gpuc_block *block);

uint32_t gpuc_program_get_pid(const struct gpuc_program *program);
const char *gpuc_program_get_process(const struct gpuc_program *program);
const char *gpuc_program_get_device(const struct gpuc_program *program);

/**
 * @}
 * @name Sessions
 * @{
 */

int gpuc_request_new(enum gpuc_stream stream, struct gpuc_request **ret);
void gpuc_request_free(struct gpuc_request *request);

/** An id or an index. NULL, the default, is the first device for samples, and otherwise all. */
int gpuc_request_set_device(struct gpuc_request *request, const char *device);

/**
 * Names and globs, separated by commas: "gpu.power,pipeline.*". NULL, the default, is the sensors
 * for samples, and no counter for frames.
 */
int gpuc_request_set_counters(struct gpuc_request *request, const char *counters);

/** One second by default. Frames have no period. */
void gpuc_request_set_period_ns(struct gpuc_request *request, uint64_t period_ns);

/** How long events may wait to travel together. 50 ms by default, and 0 sends each at once. */
void gpuc_request_set_latency_ns(struct gpuc_request *request, uint64_t latency_ns);

/** Only this process. 0, the default, is all that the caller may see. */
void gpuc_request_set_pid(struct gpuc_request *request, uint32_t pid);

/** Only programs whose $GPUC_TAG is this number in hexadecimal, as children inherit it. */
void gpuc_request_set_tag(struct gpuc_request *request, uint64_t tag);

/** Capture per-region counters in about one of this many frames. 0, the default, is 16. */
void gpuc_request_set_capture_interval(struct gpuc_request *request, uint32_t frames);

/** A set of enum gpuc_request_flag. */
void gpuc_request_set_flags(struct gpuc_request *request, uint32_t flags);

/**
 * Returns once the sources run. The request stays yours, to change and use again. Among the errors
 * are -ENOENT for an unknown counter, -EACCES, and -EOPNOTSUPP if no driver reports use by process.
 */
int gpuc_session_open(struct gpuc_client *client, const struct gpuc_request *request,
		      struct gpuc_session **ret);

/**
 * Ends the stream without losing its tail: all that programs have already sent still arrives, and
 * then GPUC_EVENT_END. Does not wait.
 */
int gpuc_session_stop(struct gpuc_session *session);

/** Ends the stream, and drops the events that were not yet taken. */
void gpuc_session_free(struct gpuc_session *session);

/**
 * The granted counters, in the order of each frame's or sample's values. They never change. For use
 * by process or cgroup, they are those of each device that reports it.
 */
const struct gpuc_list *gpuc_session_get_counters(const struct gpuc_session *session);
/** The id of its device, or "" for all. */
const char *gpuc_session_get_device(const struct gpuc_session *session);
/** The granted period, which may be longer than the one asked for. */
uint64_t gpuc_session_get_period_ns(const struct gpuc_session *session);

/**
 * @}
 * @name Events
 * Asked for what its type lacks, an event gives NULL, "" or 0.
 * @{
 */

enum gpuc_event_type gpuc_event_get_type(const struct gpuc_event *event);
/** NULL for GPUC_EVENT_DEVICES. */
struct gpuc_session *gpuc_event_get_session(const struct gpuc_event *event);
/** The id of the device that a frame, sample or usage is from. */
const char *gpuc_event_get_device(const struct gpuc_event *event);
/** To keep the frame, clone it or assign it to one of yours. */
const struct gpuc_frame *gpuc_event_get_frame(const struct gpuc_event *event);
const struct gpuc_regions *gpuc_event_get_regions(const struct gpuc_event *event);
/** The values of a sample or frame. */
const struct gpuc_values *gpuc_event_get_values(const struct gpuc_event *event);
/** When the interval of a sample or usage ended. */
uint64_t gpuc_event_get_time_ns(const struct gpuc_event *event);
/** The length of that interval. */
uint64_t gpuc_event_get_duration_ns(const struct gpuc_event *event);
size_t gpuc_event_get_usage_count(const struct gpuc_event *event);
const struct gpuc_usage *gpuc_event_get_usage(const struct gpuc_event *event, size_t index);
/** How many events are missing here. For a gap it may be 0, which means unknown. */
uint64_t gpuc_event_get_lost_count(const struct gpuc_event *event);
/** Why the daemon ended the session, in one line, or NULL if you stopped it. */
const char *gpuc_event_get_error(const struct gpuc_event *event);
/** Like gpuc_frame_to_json(), for a frame, sample, grid, loss or gap. Other events give "". */
size_t gpuc_event_to_json(const struct gpuc_event *event, char *buffer, size_t size);

/** 0 in the sum for a cgroup. */
uint32_t gpuc_usage_get_pid(const struct gpuc_usage *usage);
uint32_t gpuc_usage_get_uid(const struct gpuc_usage *usage);
const char *gpuc_usage_get_process(const struct gpuc_usage *usage);
const char *gpuc_usage_get_cgroup(const struct gpuc_usage *usage);
/** Engines and kinds of memory differ by driver, so look these up by name. */
const struct gpuc_values *gpuc_usage_get_values(const struct gpuc_usage *usage);

/**
 * @}
 * @name Values
 * @{
 */

size_t gpuc_values_get_count(const struct gpuc_values *values);
const struct gpuc_value *gpuc_values_get(const struct gpuc_values *values, size_t index);
/** NULL if there is no value of that name. */
const struct gpuc_value *gpuc_values_find(const struct gpuc_values *values, const char *name);
/** Like gpuc_frame_to_json(): an object with a member for each value. */
size_t gpuc_values_to_json(const struct gpuc_values *values, char *buffer, size_t size);

const char *gpuc_value_get_name(const struct gpuc_value *value);
/** In its base unit. NaN if the status gives a reason for having none, or if `value` is NULL. */
double gpuc_value_get_number(const struct gpuc_value *value);
enum gpuc_unit gpuc_value_get_unit(const struct gpuc_value *value);
enum gpuc_status gpuc_value_get_status(const struct gpuc_value *value);
/** The share of the frame or interval that was measured, from 0 to 1. */
double gpuc_value_get_coverage(const struct gpuc_value *value);
/** A set of enum gpuc_value_flag. */
uint32_t gpuc_value_get_flags(const struct gpuc_value *value);

/**
 * @}
 * @name Frames
 * All times here are in milliseconds.
 * @{
 */

/** Makes a frame whose counts are 0 and whose times are NaN. */
int gpuc_frame_new(struct gpuc_frame **ret);
void gpuc_frame_free(struct gpuc_frame *frame);
/** Makes a copy that shares nothing with the original. */
int gpuc_frame_clone(const struct gpuc_frame *frame, struct gpuc_frame **ret);
/** Copies into a frame, reusing its memory. On -ENOMEM it is unchanged. */
int gpuc_frame_assign(struct gpuc_frame *frame, const struct gpuc_frame *source);
/** Compares every field, value and range. Here NaN equals NaN. */
bool gpuc_frame_equal(const struct gpuc_frame *a, const struct gpuc_frame *b);

/**
 * Writes one line of a recording, without its newline, the same in every locale and with null for
 * NaN. Like snprintf(), it returns the whole length, and the text is cut if that is `size` or more.
 */
size_t gpuc_frame_to_json(const struct gpuc_frame *frame, char *buffer, size_t size);

/** frameIndex: from 0, for each Vulkan device of a process. */
uint64_t gpuc_frame_get_index(const struct gpuc_frame *frame);
/** frameBeginTime: when it started recording, at its first command-buffer begin or submit. */
double gpuc_frame_get_begin_time(const struct gpuc_frame *frame);
/** timeMs: the GPU time of all its commands, as the union over queues. */
double gpuc_frame_get_time_ms(const struct gpuc_frame *frame);
/** renderedViewCount: every view drawn. */
uint32_t gpuc_frame_get_rendered_view_count(const struct gpuc_frame *frame);
/** uiViewCount: those of them that are UI only. */
uint32_t gpuc_frame_get_ui_view_count(const struct gpuc_frame *frame);

enum gpuc_status gpuc_frame_get_time_status(const struct gpuc_frame *frame);
double gpuc_frame_get_time_coverage(const struct gpuc_frame *frame);
/** When its delimiter came, on the CPU. */
double gpuc_frame_get_end_time(const struct gpuc_frame *frame);
/** The time since the previous frame ended. */
double gpuc_frame_get_cpu_time_ms(const struct gpuc_frame *frame);
double gpuc_frame_get_gpu_start_time(const struct gpuc_frame *frame);
double gpuc_frame_get_gpu_end_time(const struct gpuc_frame *frame);
uint32_t gpuc_frame_get_pid(const struct gpuc_frame *frame);
const char *gpuc_frame_get_process(const struct gpuc_frame *frame);
const char *gpuc_frame_get_device(const struct gpuc_frame *frame);
/**
 * Tells apart the VkDevices and markers that one process has on one device at the same time, since
 * each counts its own frames. The first is 0.
 */
uint32_t gpuc_frame_get_context(const struct gpuc_frame *frame);
enum gpuc_delimiter gpuc_frame_get_delimiter(const struct gpuc_frame *frame);
enum gpuc_view_method gpuc_frame_get_view_method(const struct gpuc_frame *frame);
/** A set of enum gpuc_frame_flag. */
uint32_t gpuc_frame_get_flags(const struct gpuc_frame *frame);
const struct gpuc_values *gpuc_frame_get_values(const struct gpuc_frame *frame);
size_t gpuc_frame_get_range_count(const struct gpuc_frame *frame);
/** Ranges are in the order in which they opened, so parents come first. */
const struct gpuc_range *gpuc_frame_get_range(const struct gpuc_frame *frame, size_t index);

/*
 * Setters clean their text and cut it to fit. They return -EINVAL, and change nothing, for an
 * unknown enumerator, a coverage outside 0 to 1, or a number that disagrees with its status.
 */
void gpuc_frame_set_index(struct gpuc_frame *frame, uint64_t index);
void gpuc_frame_set_begin_time(struct gpuc_frame *frame, double time);
void gpuc_frame_set_end_time(struct gpuc_frame *frame, double time);
int gpuc_frame_set_time_ms(struct gpuc_frame *frame, double time_ms, enum gpuc_status status,
			   double coverage);
/** Also -EINVAL if `ui` is more than `rendered`. */
int gpuc_frame_set_views(struct gpuc_frame *frame, uint32_t rendered, uint32_t ui,
			 enum gpuc_view_method method);
void gpuc_frame_set_cpu_time_ms(struct gpuc_frame *frame, double time_ms);
void gpuc_frame_set_gpu_times(struct gpuc_frame *frame, double start, double end);
void gpuc_frame_set_process(struct gpuc_frame *frame, uint32_t pid, const char *name);
void gpuc_frame_set_device(struct gpuc_frame *frame, const char *device);
void gpuc_frame_set_context(struct gpuc_frame *frame, uint32_t context);
int gpuc_frame_set_delimiter(struct gpuc_frame *frame, enum gpuc_delimiter delimiter);
void gpuc_frame_set_flags(struct gpuc_frame *frame, uint32_t flags);
/** Adds a value, or replaces the one of that name. */
int gpuc_frame_set_value(struct gpuc_frame *frame, const char *name, double number,
			 enum gpuc_unit unit, enum gpuc_status status, double coverage,
			 uint32_t flags);
int gpuc_frame_add_range(struct gpuc_frame *frame, const char *label, enum gpuc_range_kind kind,
			 uint32_t depth, double begin_time, double time_ms);

/** For a pass: the innermost label around it, or else "pass N". */
const char *gpuc_range_get_label(const struct gpuc_range *range);
enum gpuc_range_kind gpuc_range_get_kind(const struct gpuc_range *range);
/** How many labelled ranges enclose it. */
uint32_t gpuc_range_get_depth(const struct gpuc_range *range);
double gpuc_range_get_begin_time(const struct gpuc_range *range);
double gpuc_range_get_time_ms(const struct gpuc_range *range);

/**
 * @}
 * @name Regions
 * With GPUC_REQUEST_REGIONS, each layer of each captured render pass gives a grid, which comes
 * before its frame. Any session with a per-region counter hears of the passes that were skipped.
 * @{
 */

uint32_t gpuc_regions_get_pid(const struct gpuc_regions *regions);
const char *gpuc_regions_get_process(const struct gpuc_regions *regions);
uint64_t gpuc_regions_get_frame_index(const struct gpuc_regions *regions);
/** The innermost label around the pass, or else "pass N". */
const char *gpuc_regions_get_pass(const struct gpuc_regions *regions);
/** Its place among the frame's passes, from 0. */
uint32_t gpuc_regions_get_pass_index(const struct gpuc_regions *regions);
uint32_t gpuc_regions_get_layer(const struct gpuc_regions *regions);
/** Unless this is GPUC_SKIP_NONE, all sizes and counts below are 0. */
enum gpuc_skip gpuc_regions_get_skip(const struct gpuc_regions *regions);

/** These four are in pixels. The last column and row may be cut short. */
uint32_t gpuc_regions_get_width(const struct gpuc_regions *regions);
uint32_t gpuc_regions_get_height(const struct gpuc_regions *regions);
uint32_t gpuc_regions_get_region_width(const struct gpuc_regions *regions);
uint32_t gpuc_regions_get_region_height(const struct gpuc_regions *regions);
uint32_t gpuc_regions_get_columns(const struct gpuc_regions *regions);
uint32_t gpuc_regions_get_rows(const struct gpuc_regions *regions);

/** Of the session's counters, those that were measured in this frame. */
size_t gpuc_regions_get_counter_count(const struct gpuc_regions *regions);
const char *gpuc_regions_get_name(const struct gpuc_regions *regions, size_t counter);
enum gpuc_unit gpuc_regions_get_unit(const struct gpuc_regions *regions, size_t counter);
/** A number for each region, row by row from the top left. NaN where a formula divides by zero. */
const double *gpuc_regions_get_values(const struct gpuc_regions *regions, size_t counter);

/**
 * @}
 * @name Marking your own frames
 * Marking needs no client and no Vulkan. It never waits for the daemon, does nothing without one,
 * and finds one that starts later within a second.
 *
 * Under the layer, once the process has a VkDevice, the marks delimit the layer's frames in place
 * of presents and submits. Each frame then arrives once, with your view counts and with the
 * layer's device, GPU time and counters.
 * @{
 */

/** `device` is the id of the GPU that does the work, or NULL for the daemon's first. */
int gpuc_marker_new(const char *device, struct gpuc_marker **ret);
void gpuc_marker_free(struct gpuc_marker *marker);

/** Optional: without it, a frame begins where the previous one ended. */
void gpuc_marker_begin_frame(struct gpuc_marker *marker);

/** Counts a view in the current frame. */
void gpuc_marker_add_view(struct gpuc_marker *marker, bool ui_only);

/**
 * Ends the frame. Give its GPU time if you measured that, or else NAN, which makes timeMs
 * unsupported. Device-wide counters are attributed to the time between its begin and end.
 */
void gpuc_marker_end_frame(struct gpuc_marker *marker, double time_ms);

/**
 * @}
 * @name Names and text
 * Names are spelt as in JSON, and are NULL for an unknown enumerator. Ask for one flag at a time.
 * @{
 */

const char *gpuc_unit_name(enum gpuc_unit unit);
const char *gpuc_status_name(enum gpuc_status status);
const char *gpuc_scope_name(enum gpuc_scope scope);
const char *gpuc_combine_name(enum gpuc_combine combine);
const char *gpuc_delimiter_name(enum gpuc_delimiter delimiter);
const char *gpuc_view_method_name(enum gpuc_view_method method);
const char *gpuc_range_kind_name(enum gpuc_range_kind kind);
const char *gpuc_skip_name(enum gpuc_skip skip);
const char *gpuc_value_flag_name(uint32_t flag);
const char *gpuc_counter_flag_name(uint32_t flag);
const char *gpuc_frame_flag_name(uint32_t flag);

/**
 * Makes text from elsewhere as safe to show as the library's own. It copies as many whole
 * characters as fit in `size`, which is at least 1, with '?' for control characters and bad UTF-8.
 */
void gpuc_clean_text(char *destination, size_t size, const char *source);

/** @} */

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
