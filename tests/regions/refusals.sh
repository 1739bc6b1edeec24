# shellcheck shell=bash
# What cannot be captured is counted and explained, is never a number, and leaves the program alone.
# shellcheck source=tests/regions/lib.sh
. "$GPUC_SOURCE/tests/regions/lib.sh"
start_daemon

# expect_skip MODEL REASON STATUS MESSAGE [OPTION...]
expect_skip() {
	capture "$1" --capture-interval 1 -- workload --frames 3 "${@:5}"
	expect_json "$2" skipped "map([.frameIndex, .pass, .reason]) == [range(3) | [., \"pass 0\", \"$2\"]]"
	expect_grids "  has no grid" 0 true
	expect_frames "  leaves totals $3" 3 ".values[\"$warps\"].status == \"$3\" and .timeMs > 0"
	grep -q "no regions for 3 render passes: .*$4" errors || fail "$2 is not explained: $(<errors)"
}

expect_skip mali reusable unsupported one-time-submit --prerecorded
expect_skip mali multiview unsupported multiview --multiview --layers 2
expect_skip mali multiview unsupported multiview --multiview --layers 2 --dynamic
expect_skip mali suspended unsupported suspended --suspend
expect_skip mali:zeros no_data failed zeros
expect_skip mali:absurd driver_limits failed 'make no sense'
expect_skip mali:no-memory no_memory failed memory
expect_skip mali:rotated unknown_order ok 'only totals'

capture mali -- "$GPUC_BUILD/tests/models/scenario" draws_odd_passes
expect_grids "a pass inside a secondary" 1 "of(\"$warps\") == [range(6) | 256]"
expect_json "an offset area" skipped 'map([.passIndex, .reason]) == [[1, "offset"]]'
expect_frames "make an estimate" 1 ".values[\"$warps\"] | .status == \"estimated\" and .coverage == 0.5"

capture mali -- workload --frames 1 --passes 300 --corner 4
expect_grids "more passes than there are slots" 256 true
expect_json "are counted" skipped 'length == 44 and all(.reason == "too_many")'

capture mali -- workload --frames 1 --end exit
expect_grids "a program that exits without cleaning up" 1 true

capture mali:refuses --capture-interval 1 -- workload --frames 4 --width 64 --height 32
expect_grids "a capture whose submit fails comes with the next try" 4 \
	".frameIndex % 2 == 1 and all(of(\"$warps\")[]; . > 0)"

with-model mali:lost gpuc run --regions -o recording -- workload 2>errors || true
expect_json "a lost device gives a gap and no grid" recording \
	'any(.reason == "gap") and all(.type != "regions")'

capture navi21 -- workload --frames 2
expect_frames "a program whose driver lacks the extension" 2 ".values[\"$warps\"].status == \"unsupported\""

kill "$daemon"
wait "$daemon"
GPUC_MODEL=navi21 start_daemon
expect_refusal "a device without the extension" 'VK_ARM_performance_counters_by_region' \
	gpuc frames --regions
capture navi21 -- workload --frames 2
expect_frames "still runs its program" 2 '.timeMs > 0'
grep -q 'no per-region counters' errors || fail "it is not explained: $(<errors)"
