# shellcheck shell=bash
# However a program records and submits, its frames count its work exactly, and validation is silent.
# shellcheck source=tests/layer/lib.sh
. "$GPUC_SOURCE/tests/layer/lib.sh"
need workload
validate
start_daemon

# expect_work FILTER OPTION...
expect_work() {
	local filter=$1
	shift
	record -c 'pipeline.*' -- workload --frames 6 "$@"
	expect_equal "validation of $*" "$(complaints_in output errors)" ""
	expect_frames "$*" 6 ".timeStatus == \"ok\" and .timeMs > 0 and ($filter)"
}

# expect_triangles COUNT PASSES OPTION...
expect_triangles() {
	local filter="value(\"pipeline.vertices\") == 3 * $1 and value(\"pipeline.primitives\") == $1
		and ([.ranges[] | select(.kind == \"pass\" and .timeMs >= 0)] | length) == $2"
	shift 2
	expect_work "$filter" "$@"
}

expect_triangles 1 1 --vulkan-1.0
expect_triangles 240 40 --passes 40 --subpasses 2 --draws 3 --in-flight 3
expect_triangles 12 6 --delimiter boundary --submits 3 --threads 3 --passes 2 --draws 2 --submit2
expect_triangles 8 2 --secondaries --passes 2 --subpasses 2 --draws 2 --labels
expect_triangles 5 1 --suspend --draws 5 --labels
expect_triangles 5 1 --suspend --draws 5 --secondaries
expect_triangles 2 2 --prerecorded --passes 2 --in-flight 2 --secondaries
expect_triangles 2 1 --simultaneous --draws 2 --in-flight 4
expect_triangles 4 2 --repeat --draws 2 --in-flight 2 --submit2
expect_triangles 4 2 --repeat --draws 2 --suspend
expect_triangles 1 1 --wait-ms 1

# lavapipe draws each view on its own.
expect_triangles 39 13 --multiview --layers 3 --passes 13
expect_triangles 3 1 --multiview --layers 3 --dynamic --secondaries

expect_work 'value("pipeline.compute_invocations") == 192 and value("pipeline.vertices") == 3' \
	--dispatches 3
expect_work 'value("pipeline.vertices") == 0 and .renderedViewCount == 0' --passes 0 --copy 4096
expect_work 'value("pipeline.primitives") == (if .frameIndex % 3 == 2 then 10 else 1 end)' \
	--heavy-every 3 --in-flight 3
expect_work 'all(.values[]; .status == "busy" and .value == null)' \
	--own-statistics
expect_work '.values["pipeline.vertices"].status == "unsupported"' --simultaneous --secondaries

# On hardware, the host resets and reads the queries of one-time buffers.
use_scripted_gpu
export SCRIPTED_REAL=1
expect_triangles 240 40 --passes 40 --subpasses 2 --draws 3 --in-flight 3 --labels
expect_triangles 5 1 --suspend --draws 5 --in-flight 2
expect_triangles 2 2 --secondaries --passes 2 --in-flight 2
expect_triangles 4 2 --repeat --draws 2 --in-flight 2
expect_work 'value("pipeline.primitives") == (if .frameIndex % 3 == 2 then 10 else 1 end)' \
	--heavy-every 3 --in-flight 3
