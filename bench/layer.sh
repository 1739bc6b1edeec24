# shellcheck shell=bash
# What the layer costs a program, beside no layer, Mesa's overlay, and a program that writes two
# timestamps itself. Run it through tests/env, after `make check`. It uses lavapipe, or the driver
# that GPUC_TEST_DRIVER names. The contenders take turns, and each figure is the best of the rounds,
# since other work on the machine only ever adds to it.
#
# ROUNDS (5); SCALE (1) multiplies the frames; LOAD (40) is the triangles in a frame of 1 ms or so.
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
need_vulkan
need workload
rounds=${ROUNDS:-5} scale=${SCALE:-1} load=${LOAD:-40}
start_daemon

run_none() { "$@"; }
run_idle() { GPUC_ENABLE=1 "$@"; }
run_floor() { "$@" --self-time around; }
run_recording() { gpuc run --no-ranges -o recording -- "$@" 2>/dev/null; }
run_everything() { gpuc run -c 'pipeline.*' --ranges -o recording -- "$@" 2>/dev/null; }
run_overlay() {
	VK_INSTANCE_LAYERS=VK_LAYER_MESA_overlay VK_LAYER_MESA_OVERLAY_CONFIG=no_display=1,gpu_timing=1 "$@"
}

# best CONTENDER KEY
best() {
	sed -n "s/.*\"$2\":\([0-9.]*\).*/\1/p" "$1.costs" | sort -g | sed -n 1p
}

# compare TITLE "CONTENDER..." FRAMES OPTION...: ratios are to the first contender.
compare() {
	local title=$1 contenders=$2 frames=$(($3 * scale)) round name first=${2%% *}
	shift 3
	rm -f ./*.costs
	for ((round = 0; round < rounds; round++)); do
		for name in $contenders; do
			"run_$name" workload --cost --frames "$frames" "$@" >>"$name.costs"
		done
	done
	printf '\n%s\n  %-12s %20s %20s %20s %10s\n' "$title" "us a frame" wall "program's thread" \
		"all threads" start-up
	for name in $contenders; do
		printf '  %-12s' "$name"
		for key in wallUs threadUs processUs; do
			awk -v it="$(best "$name" $key)" -v base="$(best "$first" $key)" \
				'BEGIN { printf " %11.1f (%5.3fx)", it, it / base }'
		done
		awk -v it="$(best "$name" startUs)" 'BEGIN { printf " %7.1f ms\n", it / 1000 }'
	done
}

# print_ratio TEXT EXPRESSION: of the last comparison's wall times, by contender.
print_ratio() {
	local file values=()
	for file in *.costs; do
		values+=(-v "${file%.costs}=$(best "${file%.costs}" wallUs)")
	done
	awk "${values[@]}" -v text="$1" "BEGIN { printf \"  %s: %.2f\n\", text, $2 }"
}

# Mesa's overlay only works in a program that presents.
presenting=() overlay=
if command -v Xvfb >/dev/null && [[ -z ${GPUC_TEST_DRIVER-} ]]; then
	start_display
	presenting=(--delimiter present)
	[[ ! -e /usr/share/vulkan/explicit_layer.d/VkLayer_MESA_overlay.json ]] || overlay=overlay
fi

compare "Empty 32x32 frames, each waited for" "none idle floor $overlay recording everything" 2000 \
	--width 32 --height 32 --draws 0 "${presenting[@]}"
print_ratio "recording / floor" "recording / floor"

compare "Three frames in flight, CPU and GPU both busy" "none $overlay recording everything" 400 \
	--in-flight 3 --cpu-us 800 --draws "$load" --iterations 8 "${presenting[@]}"
[[ -z $overlay ]] || print_ratio "our slowdown / the overlay's" "(recording - none) / (overlay - none)"

compare "10,000 draws, 200 passes and 50 submits a frame, from 8 threads" "none idle" 40 \
	--threads 8 --submits 50 --passes 4 --draws 50 --width 1 --height 1 --labels

printf '\nFrom GPU completion to a client that asked for timing alone, unbatched\n'
GPUC_ENABLE=1 workload --frames 0 --sleep-ms 1 &
"$GPUC_BUILD/bench/layer-latency"
