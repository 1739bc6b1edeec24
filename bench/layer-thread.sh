# shellcheck shell=bash
# The time that the layer takes of a program's thread in each frame, offscreen, on any driver.
# layer-thread.c has the method.
# shellcheck source=bench/contenders.bash
. "$GPUC_SOURCE/bench/contenders.bash"

names=(none control unread signalled floor recording)
gpuc run --no-ranges -o recording -- layer-thread $((20 * ${SCALE:-1})) >paces 2>summary ||
	fail "$(<summary)"
timed=$(grep -c '"timeStatus":"ok"' recording) || fail "the layer timed no frame"
echo "$(awk 'END { print $2 + 1 }' paces) rounds, in which the layer timed $timed frames"

# show PACE TITLE KEY...: the ratios are of the first key.
show() {
	sed -n "s/^$1 //p" paces >costs
	printf '\n%s\n' "$2"
	print_table "${@:3}"
	print_ratio "$3" "recording / none"
	print_ratio "$3" "recording / floor"
}

show empty "Empty frames back to back, each waited for" wall record submit
show warm "The same, with a busy 250 us before the wait, which then only works" thread record submit wait
show cold "With a sleep of 1 ms instead, which cools the caches" thread record submit wait
show waited "Frames with 1 ms of GPU work, each waited for" wall record submit
show overlapped "The same with two in flight" wall record submit
