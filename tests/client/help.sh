#!/bin/bash
# The manual pages and the completion agree with --help.
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"

# documents PAGE COMMAND...: the page has every option of the command.
documents() {
	local option
	for option in $("${@:2}" --help | sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p'); do
		grep -qF -- "${option//-/\\-}" "$GPUC_SOURCE/docs/man/$1" || fail "$1 lacks ${*:2} $option"
	done
}

documents gpucd.8 gpucd
for command in $(gpuc --help | sed -nE 's/^  ([a-z]+)  .*/\1/p'); do
	grep -qE "^\.B[RI]? $command( |$)" "$GPUC_SOURCE/docs/man/gpuc.1" || fail "gpuc.1 lacks $command"
	documents gpuc.1 gpuc "$command"
	gpuc help "$command" | grep "^  gpuc $command" >/dev/null || fail "$command has no example"
done

GPUC_COMMAND_DIR=/nowhere expect_refusal "a command's program is missing" \
	"cannot run /nowhere/gpuc-heatmap" gpuc heatmap file

# shellcheck source=cli/completion/bash/gpuc
. "$GPUC_SOURCE/cli/completion/bash/gpuc"

completed() {
	COMP_WORDS=(gpuc "$@") COMP_CWORD=$#
	set +e
	_gpuc gpuc
	echo "${COMPREPLY[*]}"
}

need_vulkan
start_daemon
expect_equal "a command" "$(completed sa)" sample
expect_equal "an option" "$(completed run -o file --no)" --no-ranges
expect_equal "a counter in a list" "$(completed run -c x,pipeline.verti)" x,pipeline.vertices
expect_equal "a value after =" "$(completed export --format = tr)" trace
expect_equal "the program's options are its own" "$(completed run vkcube --no)" ""
