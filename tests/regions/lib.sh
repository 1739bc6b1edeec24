# shellcheck shell=bash
# Shared by the tests of per-region counters. Each runs on the Mali model, which fails it on any
# broken rule.
[[ ${GPUC_MODEL-} ]] || exec with-model mali bash "$0"
# shellcheck source=tests/layer/lib.sh
. "$GPUC_SOURCE/tests/layer/lib.sh"
need workload

# shellcheck disable=SC2034
warps=mali.fragment_warps

# capture MODEL [OPTION...] -- PROGRAM...: as record, and leaves `grids` and `skipped` too.
capture() {
	with-model "$1" gpuc run -o recording --regions "${@:2}" >output 2>errors ||
		fail "$*: $(cat errors)"
	frames_of recording
	jq -c 'select(.type == "regions")' recording >grids
	jq -c 'select(.type == "skipped_pass")' recording >skipped
}

# expect_grids WHAT COUNT FILTER: the filter holds of each. `of(NAME)` is a counter's values.
expect_grids() {
	expect_json "$1" grids "def of(\$name): .counters[\$name].values; length == $2 and all($3)"
}
