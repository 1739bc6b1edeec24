# shellcheck shell=bash
# The time that the layer takes of a program's thread in each frame of 1 ms, offscreen, on any
# driver. The program sleeps between frames, so its caches cool, and its fence is signalled before it
# waits: all its time in Vulkan is then work.
# shellcheck source=bench/contenders.bash
. "$GPUC_SOURCE/bench/contenders.bash"

compare "The program's thread, in empty frames 1 ms apart" \
	"none control unread signalled floor recording ranges" 14 4 64 --sleep-ms 1 --width 32 --height 32 --draws 0
print_table median mean wait record submit
print_ratio median "recording / floor"
print_ratio median "recording - floor"
print_ratio median "recording / unread"
