/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <getopt.h>
#include <locale.h>
#include <stdio.h>
#include <strings.h>

#include "cli/base/command.h"
#include "cli/base/print.h"
#include "protocol/util.h"

#define OPTIONS_MAX 32
#define FIRST_LONG_ONLY 256

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

const char *parse_flag(const char *text, void *target)
{
	*(bool *)target = true;
	return NULL;
}

const char *parse_text(const char *text, void *target)
{
	*(const char **)target = text;
	return *text ? NULL : "a name";
}

const char *parse_list(const char *text, void *target)
{
	char **list = target;
	autofree char *earlier = *list;

	*list = earlier ? text_printf("%s,%s", earlier, text) : text_printf("%s", text);
	return NULL;
}

const char *parse_count(const char *text, void *target)
{
	char *end;

	errno = 0;
	long long count = strtoll(text, &end, 10);

	if (errno || count < 1 || *skip_spaces(end))
		return "a whole number from 1";
	*(uint64_t *)target = (uint64_t)count;
	return NULL;
}

const char *parse_pid(const char *text, void *target)
{
	uint64_t pid;

	if (parse_count(text, &pid) || pid > INT32_MAX)
		return "a process id";
	*(uint32_t *)target = (uint32_t)pid;
	return NULL;
}

const char *parse_duration(const char *text, void *target)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = {
		{ "ns", 1 },    { "us", 1e3 }, { "µs", 1e3 },   { "ms", 1e6 },   { "s", 1e9 },
		{ "sec", 1e9 }, { "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 },
	};
	char *end;
	double number = strtod(text, &end);
	const char *unit = skip_spaces(end);
	size_t length = strcspn(unit, " \t\r\n");

	for (size_t i = 0; i < ARRAY_LENGTH(units) && !*skip_spaces(unit + length); i++) {
		double ns = number * units[i].ns + 0.5;

		if (length != strlen(units[i].name) ||
		    strncasecmp(unit, units[i].name, length) != 0)
			continue;
		if (!(ns >= 1 && ns < (double)INT64_MAX))
			break;
		*(uint64_t *)target = (uint64_t)ns;
		return NULL;
	}
	return "a time above 0 with its unit, such as 10ms or 1.5s";
}

static void print_option(char letter, const char *name, const char *argument, const char *help)
{
	int width = letter ? printf("  -%c, --%s", letter, name) : printf("      --%s", name);

	if (argument)
		width += printf("=%s", argument);
	printf("%*s  %s\n", MAX(26 - width, 0), "", help);
}

static void print_help(const struct command *command)
{
	printf("Usage: gpuc %s [OPTION...]%s%s\n\n%s.\n", command->name,
	       command->operands ? " " : "", command->operands ? command->operands : "",
	       command->summary);
	if (command->details)
		printf("\n%s", command->details);
	printf("\nOptions:\n");
	for (const struct command_option *option = command->options; option->name; option++)
		print_option(option->letter, option->name, option->argument, option->help);
	print_option('h', "help", NULL, "show this help");
	printf("\nExamples:\n%s", command->examples);
}

struct getopt_tables {
	char letters[2 * OPTIONS_MAX + 4];
	struct option names[OPTIONS_MAX + 2];
};

static int key_of(const struct command *command, const struct command_option *option)
{
	return option->letter ? option->letter : FIRST_LONG_ONLY + (int)(option - command->options);
}

static void fill_tables(const struct command *command, struct getopt_tables *tables)
{
	char *letter = stpcpy(tables->letters, command->wraps_program ? "+:h" : ":h");
	struct option *name = tables->names;

	*name++ = (struct option){ "help", no_argument, NULL, 'h' };
	for (const struct command_option *option = command->options; option->name; option++) {
		*name++ = (struct option){ option->name, option->argument != NULL, NULL,
					   key_of(command, option) };
		if (option->letter)
			*letter++ = option->letter;
		if (option->letter && option->argument)
			*letter++ = ':';
	}
}

static const struct command_option *find_option(const struct command *command, int key)
{
	for (const struct command_option *option = command->options; option->name; option++)
		if (key_of(command, option) == key)
			return option;
	return NULL;
}

static int misuse(const struct command *command, const char *problem, const char *subject)
{
	print_error("%s %s; see 'gpuc %s --help'", problem, subject, command->name);
	return EXIT_USAGE;
}

static int take_option(const struct command *command, int key, const char *word)
{
	const struct command_option *option = find_option(command, key);
	const char letter[] = { '-', (char)optopt, '\0' };

	if (key == ':')
		return misuse(command, "a value must follow", word);
	if (!option && find_option(command, optopt))
		return misuse(command, "no value belongs in", word);
	if (!option)
		return misuse(command, "unknown option", optopt ? letter : word);

	const char *expected = option->parse(optarg, option->target);

	if (!expected)
		return EXIT_SUCCESS;
	print_error("--%s takes %s, not '%s'", option->name, expected, optarg);
	return EXIT_USAGE;
}

static int parse_and_run(const struct command *command, int argc, char **argv)
{
	struct getopt_tables tables = { 0 };
	int key;

	fill_tables(command, &tables);
	while ((key = getopt_long(argc, argv, tables.letters, tables.names, NULL)) != -1) {
		if (key == 'h') {
			print_help(command);
			return EXIT_SUCCESS;
		}
		if (take_option(command, key, argv[optind - 1]) != EXIT_SUCCESS)
			return EXIT_USAGE;
	}
	if (argc - optind < command->operands_min)
		return misuse(command, "expected", command->operands);
	if (argc - optind > command->operands_max)
		return misuse(command, "unexpected argument", argv[optind + command->operands_max]);
	return command->run(argv + optind);
}

int finish_output(int status)
{
	/* A reader that has seen enough, like head, is no fault. */
	if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_SUCCESS && errno != EPIPE)
		return print_error("cannot write the output: %s", strerror(errno));
	return status;
}

int command_main(const struct command *command, int argc, char **argv)
{
	/* Text is UTF-8 and numbers have a point, whatever the user's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	return finish_output(parse_and_run(command, argc, argv));
}
