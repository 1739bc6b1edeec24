/* SPDX-License-Identifier: MIT */
/* A command describes itself. Parsing, --help and shell completion all follow from that. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define EXIT_USAGE 2
#define ANY_NUMBER INT32_MAX

struct command_option {
	const char *name;
	char letter;          /* or 0 */
	const char *argument; /* its name in --help, or NULL if it takes none */
	const char *help;
	/* Stores what the text means. Returns NULL, or what it expected: "a whole number". */
	const char *(*parse)(const char *text, void *target);
	void *target;
};

struct command {
	const char *name;
	const char *summary;  /* one line, with no full stop */
	const char *operands; /* as --help shows them, or NULL */
	int operands_min, operands_max;
	bool wraps_program;                   /* options end at the first operand */
	const struct command_option *options; /* ends with an empty one */
	const char *details;                  /* whole lines, or NULL */
	const char *examples;                 /* whole lines, each indented by two spaces */
	int (*run)(char **operands);          /* they end with NULL; returns the exit status */
};

extern const struct command run_command;
extern const struct command frames_command;
extern const struct command sample_command;
extern const struct command devices_command;
extern const struct command counters_command;
extern const struct command processes_command;
extern const struct command doctor_command;
extern const struct command pause_command;
extern const struct command report_command;
extern const struct command compare_command;
extern const struct command export_command;

/* These need large libraries, so each is a program of its own that gpuc executes. */
#define TOP_SUMMARY "Watch GPUs, processes and frame times"
#define HEATMAP_SUMMARY "Show which parts of the screen cost most"
#define METRICS_SUMMARY "Serve metrics to Prometheus"

/* Parses the arguments after the first, and runs it. Returns the exit status. */
int command_main(const struct command *command, int argc, char **argv);

/* Returns the status, or 1 after saying that standard output is incomplete. */
int finish_output(int status);

const char *parse_flag(const char *text, void *target);     /* bool */
const char *parse_text(const char *text, void *target);     /* const char * */
const char *parse_list(const char *text, void *target);     /* char *; repeats join with commas */
const char *parse_count(const char *text, void *target);    /* uint64_t, from 1 */
const char *parse_pid(const char *text, void *target);      /* uint32_t */
const char *parse_duration(const char *text, void *target); /* uint64_t nanoseconds, from "10ms" */

/* clang-format off */
#define OPTION_DEVICE(target) \
	{ "device", 'd', "ID", "only this device: an id or an index", parse_text, target }
#define OPTION_JSON(target) \
	{ "json", 'j', NULL, "print JSON, for programs", parse_flag, target }
#define OPTION_COUNTERS(target) \
	{ "counters", 'c', "LIST", "names or globs, separated by commas", parse_list, target }
#define OPTION_OUTPUT(target) \
	{ "output", 'o', "FILE", "write a recording", parse_text, target }
#define OPTION_LATENCY(target, usual) \
	{ "latency", 0, "TIME", "how long lines may wait to come together (" usual ")", \
	  parse_duration, target }
/* clang-format on */
