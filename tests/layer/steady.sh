# shellcheck shell=bash
# Once it has settled, the layer allocates nothing for a frame.
# shellcheck source=tests/layer/lib.sh
. "$GPUC_SOURCE/tests/layer/lib.sh"
need workload
[[ -z ${GPUC_SANITIZED-} ]] || skip "a sanitizer has its own allocator"
start_daemon

# allocations FRAMES OPTION...
allocations() {
	rm -f allocations
	record -c 'pipeline.*' -- "${count_allocations[@]}" workload --frames "$1" --width 1 --height 1 "${@:2}"
	expect_frames "${*:2}" "$1" '.timeMs > 0' >/dev/null
	stat -c %s allocations
}

# A frame or bracket more may be in use at once in one run, which takes a few allocations.
expect_steady() {
	local few many
	few=$(allocations 20 "$@")
	many=$(allocations 320 "$@")
	((few > 0 && many < few + 100)) || fail "$*: $few allocations in 20 frames, and $many in 320"
	echo "ok: $*: $few allocations in 20 frames, and $many in 320"
}

expect_steady --in-flight 3 --labels --passes 3 --dispatches 2
expect_steady --delimiter boundary --submits 3 --threads 3 --submit2 --dynamic --secondaries
expect_steady --prerecorded
use_scripted_gpu
SCRIPTED_REAL=1 expect_steady --labels
