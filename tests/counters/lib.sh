# shellcheck shell=bash
# Sourced first by the tests that run on driver models, with the models' names as its arguments. It
# runs the test on all at once, with $model set. A rule broken by any process fails the test.
if [[ -z ${GPUC_MODEL-} ]]; then
	set -o pipefail
	runs=() status=0
	for model; do
		(with-model "$model" bash "$0" 2>&1 | sed "s/^/$model: /") &
		runs+=($!)
	done
	for run in "${runs[@]}"; do
		wait "$run" || status=$?
	done
	exit $status
fi

# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
need jq workload
need_vulkan
# shellcheck disable=SC2034
model=$GPUC_MODEL

# gpu_is FILTER: the jq filter is true of the model's state.
gpu_is() {
	with-model --state | jq --exit-status "$1" >/dev/null
}

gpu_is_free() {
	gpu_is '.clockMode == "default" and (.sampling | not)'
}

# record COUNTERS WORKLOAD-OPTION...: leaves a line for each frame in the file "frames".
record() {
	gpuc run -c "$1" --no-ranges -o recording -- workload --delimiter boundary "${@:2}" 2>summary ||
		fail "gpuc run: $(<summary)"
	grep '"type":"frame"' recording >frames || fail "no frames: $(<summary)"
}

# has FILE FILTER: the jq filter is true of one of the whole lines so far.
has() {
	jq --exit-status --null-input --raw-input "[inputs | fromjson? | $2] | any" "$1" >/dev/null
}

# has_status FILE STATUS
has_status() {
	has "$1" "any(.values[]?; .status == \"$2\")"
}

# stop PID...
stop() {
	kill "$@"
	wait "$@" || true
}
