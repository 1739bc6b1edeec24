# shellcheck shell=bash
# What the layer costs a program's frame rate and start-up, beside no layer, Mesa's overlay, and a
# program that writes two timestamps itself. LOAD (40) is the triangles in a frame of 1 ms or so.
# shellcheck source=bench/contenders.bash
. "$GPUC_SOURCE/bench/contenders.bash"

# Mesa's overlay only works in a program that presents.
presenting=() overlay=
if command -v Xvfb >/dev/null && [[ -z ${GPUC_TEST_DRIVER-} ]]; then
	start_display
	presenting=(--delimiter present)
	[[ ! -e /usr/share/vulkan/explicit_layer.d/VkLayer_MESA_overlay.json ]] || overlay=overlay
fi

empty=(--width 32 --height 32 --draws 0)

# Turns are long, since the kernel takes a while to settle on where lavapipe's threads run.
compare "Empty presented frames, each waited for" "none floor $overlay recording" 30 3 1500 \
	"${empty[@]}" "${presenting[@]}"
print_table wall cpu
for name in $overlay recording; do
	print_ratio wall "$name / floor"
done

compare "The same offscreen" "none unread floor recording floor_ranges ranges floor_stats stats" \
	20 3 400 "${empty[@]}"
print_table wall cpu
for pair in "recording / unread" "recording / floor" "ranges / floor_ranges" "stats / floor_stats"; do
	print_ratio wall "$pair"
done

compare "Three frames in flight, CPU and GPU both busy" "none $overlay recording ranges" 15 4 64 \
	--in-flight 3 --cpu-us 800 --draws "${LOAD:-40}" --iterations 8 "${presenting[@]}"
print_table wall cpu
print_ratio wall "recording / none"
[[ -z $overlay ]] || print_ratio wall "(recording - none) / (overlay - none)"

compare "Start-up" "none idle" 5 0 1
echo "  idle - none = $(figure start 0 "idle - none") us"

printf '\nFrom GPU completion to a client that asked for timing alone, unbatched\n'
GPUC_ENABLE=1 workload --frames 0 --sleep-ms 1 &
layer-latency
