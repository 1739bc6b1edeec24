# shellcheck shell=bash
# Two clients whose counters exceed the limit together are both served.
# shellcheck source=tests/regions/lib.sh
. "$GPUC_SOURCE/tests/regions/lib.sh"
start_daemon

# has_all FILE COUNT: that many counters have had a grid.
has_all() {
	(($(jq -Rr 'fromjson? | select(.type == "regions") | .counters | keys[]' "$1" | sort -u | wc -l) == $2))
}

both_are_served() {
	has_all first 6 && has_all second 6
}

start_gated --draws 1
follow first --regions -c 'mali.any*,mali.main*,mali.execution_core_a*,mali.tiles,mali.ras*,mali.model*'
follow second --regions -c "mali.arithmetic_*_instructions,mali.slot*,mali.arithmetic_unit*,$warps"
step_until both_are_served

jq -Rc 'fromjson? | select(.type == "regions") | .counters | map_values(.values[0])' first second >seen
expect_json "both got exact values" seen 'map(to_entries[] | [.key, .value]) | unique == [
	["mali.any_workload_active_cycles", 6500], ["mali.arithmetic_cvt_pipe_instructions", 1024],
	["mali.arithmetic_fma_pipe_instructions", 2048], ["mali.arithmetic_sfu_pipe_instructions", 256],
	["mali.arithmetic_unit_utilization", 40], ["mali.execution_core_active_cycles", 5120],
	["mali.fragment_warps", 256], ["mali.main_phase_active_cycles", 6244],
	["mali.model_s_own_sparks", 768], ["mali.rasterized_fine_quads", 1024],
	["mali.slot_1_arithmetic_issue_cycles", 1280], ["mali.tiles", 1]]'

gpuc sample -c "frame.gpu_time,frame.count" --period 50ms --json >samples 3>&- &
follow third -c $warps --capture-interval 1
step_until jq -eRn '[inputs | fromjson? | .values | select(.["frame.count"].value > 0)] |
	any(.["frame.gpu_time"].status == "not_scheduled")' samples >/dev/null
echo "ok: captured frames are left out of sampled frame times"
