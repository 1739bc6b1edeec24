# shellcheck shell=bash
# What lavapipe lacks: several queues, a clock that wraps, and drivers that fail. See scripted-gpu.c.
# shellcheck source=tests/layer/lib.sh
. "$GPUC_SOURCE/tests/layer/lib.sh"
need workload
start_daemon
use_scripted_gpu

scripted() {
	record --no-ranges -- workload --frames 5 --passes 0 --copy 64 "$@"
}

scripted --in-flight 3
expect_frames "a 36-bit clock that wraps in each frame" 5 '.timeMs == 0.5 and .timeStatus == "ok"'
expect_frames "without calibration, the CPU places it" 5 \
	'.flags == ["uncalibrated"] and .gpuStartTime == .frameEndTime'

scripted --delimiter boundary --submits 3 --queues 3
expect_frames "overlapping queues count once" 5 \
	'.timeMs == 1.1 and (.gpuEndTime - .gpuStartTime - 1.1 | fabs) < 1e-4'

record -c pipeline.vertices -- workload --frames 5 --delimiter boundary --submits 2 --queues 2 \
	--simultaneous
expect_frames "a buffer that may run on two queues at once holds no queries" 5 \
	'.timeMs == 0.8 and .values[].status == "unsupported"'

scripted --family 1 --delimiter boundary --submits 2 --queues 2
expect_frames "transfer queues with 32 bits" 5 '.timeMs == 0.8'

untimed='.timeMs == null and .timeStatus == "unsupported" and .gpuStartTime == null'
scripted --family 2
expect_frames "a queue without timestamps" 5 "$untimed"
SCRIPTED_FAULT=no-timeline scripted
expect_frames "a driver without timelines" 5 "$untimed"
SCRIPTED_FAULT=refuses-additions scripted --passes 1
expect_frames "a driver that refuses our additions" 5 "$untimed and .renderedViewCount == 1"

SCRIPTED_REAL=1 SCRIPTED_FAULT=refuses record -c pipeline.vertices -- workload --frames 4 --in-flight 2
expect_frames "a submit that fails keeps its queries for the next try" 8 'if .frameIndex % 2 == 0
	then .timeStatus == "failed" else value("pipeline.vertices") == 3 and .ranges[0].timeMs > 0 end'

! SCRIPTED_FAULT=lost gpuc run --no-ranges -o recording -- workload --passes 0 2>errors ||
	fail "the program did not notice that its device was lost"
grep -q 'error -4 from vkQueueSubmit' errors || fail "it saw another result: $(cat errors)"
expect_json "device loss is a gap after the last good frame" recording \
	'.[1:] | map(.frameIndex // .reason) == [0, 1, 2, "gap"]'
