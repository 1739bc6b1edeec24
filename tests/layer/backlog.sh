# shellcheck shell=bash
# Programs that run far ahead of the GPU.
# shellcheck source=tests/layer/lib.sh
. "$GPUC_SOURCE/tests/layer/lib.sh"
need workload
start_daemon
held=(workload --hold --width 1 --height 1)

record --no-ranges -- "${held[@]}" --frames 3 --passes 0 --end handler
expect_json "frames that are unfinished at exit() count once" recording \
	'.[1:] | map(.count // 1) | add == 3'

record -- "${held[@]}" --frames 8000 --draws 0 --passes 3
expect_json "a burst of more than 2 MiB arrives whole" frames 'map(.frameIndex) == [range(8000)]'

validate
record -c pipeline.vertices -- "${held[@]}" --frames 2060
expect_equal "queries are reset past the last timed batch" "$(complaints_in output errors)" ""
expect_frames "and only the later batches lack results" 2060 'if .frameIndex < 2048
	then .timeMs > 0 and value("pipeline.vertices") == 3
	else .timeStatus == "failed" and .values[].value == null end'
