# shellcheck shell=bash
# Shared by the layer's tests: a daemon, and ways to record a program and judge its frames.
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
need_vulkan
need jq

# record [OPTION...] -- PROGRAM...: leaves its frames in `frames`, and its output in `output`.
record() {
	gpuc run -o recording "$@" >output 2>errors || fail "$*: $(cat errors)"
	frames_of recording
}

frames_of() {
	jq -c 'select(.type == "frame")' "$1" >frames
}

# expect_frames WHAT COUNT FILTER: frames 0 to COUNT - 1 came, in order, and the filter holds of each.
expect_frames() {
	expect_json "$1" frames "def value(\$name): .values[\$name] | select(.status == \"ok\").value;
		map(.frameIndex) == [range($2)] and all([$3] == [true])"
}

# has_frames FILE COUNT
has_frames() {
	[[ -e $1 ]] && (($(grep -c '"type":"frame"' "$1") >= $2))
}

# follow FILE [OPTION...]: streams frames to it, and sets $follower once the session is open.
follow() {
	gpuc frames -o "$@" >/dev/null 3>&- &
	# shellcheck disable=SC2034
	follower=$!
	wait_until test -s "$1"
}

# start_gated [OPTION...]: a workload that runs five frames at each `step`. Sets $program.
start_gated() {
	rm -f gate gated
	mkfifo gate
	exec 3<>gate
	GPUC_ENABLE=1 workload --frames 0 --gate 5 "$@" <gate >gated 3>&- &
	# shellcheck disable=SC2034
	program=$!
	gate_frame=0
	wait_until grep -sqx "at 0" gated
}

step() {
	echo >&3
	((gate_frame += 5))
	wait_until grep -qx "at $gate_frame" gated
}

# step_until COMMAND...
step_until() {
	wait_until step_and "$@"
}

step_and() {
	step
	"$@"
}

# Puts Khronos' validation layer below ours. It reports on standard output.
validate() {
	[[ -e /usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json ]] ||
		skip "the validation layer is not installed"
	export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
}

complaints_in() {
	{ grep -ohE '^(VUID|UNASSIGNED|SYNC)[-A-Za-z0-9_]*' "$@" || true; } | sort -u
}

# Puts scripted-gpu.c below our layer, and above any validation.
use_scripted_gpu() {
	cat >scripted.json <<-END
		{"file_format_version": "1.2.0", "layer": {"name": "VK_LAYER_GPUC_scripted",
		"type": "GLOBAL", "library_path": "$GPUC_BUILD/tests/layer/.libs/scripted-gpu.so",
		"api_version": "1.3.0", "implementation_version": "1", "description": "A scripted GPU"}}
	END
	export VK_LAYER_PATH=$scratch:/usr/share/vulkan/explicit_layer.d
	export VK_INSTANCE_LAYERS=VK_LAYER_GPUC_scripted${VK_INSTANCE_LAYERS:+:$VK_INSTANCE_LAYERS}
}

# Before a program: the file `allocations` then grows by a byte for each that the layer makes.
# shellcheck disable=SC2034
count_allocations=(env ALLOCATIONS="$scratch/allocations"
	LD_PRELOAD="$GPUC_BUILD/tests/layer/.libs/count-allocations.so")
