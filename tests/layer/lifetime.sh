# shellcheck shell=bash
# Programs, listeners and daemons that come and go. No frame is lost, and no program is held up.
# shellcheck source=tests/layer/lib.sh
. "$GPUC_SOURCE/tests/layer/lib.sh"
need workload

GPUC_ENABLE=1 GPUC_TAG=1 workload >output 2>&1 || fail "the program needs a daemon"
expect_equal "without a daemon, it says nothing" "$(cat output)" ""
if ! grep -q -e -fsanitize "$GPUC_BUILD/Makefile"; then
	expect_equal "it links libc alone" \
		"$(objdump -p "$GPUC_BUILD"/layer/.libs/*.so | awk '$1 == "NEEDED" { print $2 }')" libc.so.6
fi

start_gated --prerecorded
step
start_daemon
follow late -c pipeline.vertices
step_until has_frames late 5
frames_of late
expect_json "a daemon and a listener that come later" frames '.[0].frameIndex >= 5 and
	all(.timeMs > 0 and .renderedViewCount == 1 and .values[].status == "not_scheduled")'
wait_until grep -q "\"frameIndex\":$((gate_frame - 1))," late
echo "ok: the last frame of a program that goes idle arrives"

kill -KILL "$daemon"
wait "$daemon" || true
kill "$follower" 2>/dev/null || true
step
start_daemon
follow again --latency 1ms
step_until has_frames again 5
wait_until grep -q "\"frameIndex\":$((gate_frame - 1))," again
echo "ok: it reconnects, and sends frames unbatched"
kill "$follower" "$program"

for end in exit exit-early _exit; do
	record -- workload --frames 20 --in-flight 3 --end $end
	expect_frames "a program that ends by $end" 20 '.timeMs > 0'
done
record -- bash -c 'workload --frames 20 --in-flight 3 --end kill; true'
expect_frames "a program that is killed" 20 '.timeMs > 0'
# GCC 12's ASan deadlocks in a child if another thread was in its allocator at the fork.
if [[ ! ${GPUC_SANITIZED-} ]]; then
	record -- workload --frames 5 --fork
	expect_frames "a child that exits leaves its parent's frames alone" 5 '.timeMs > 0'
	record -- workload --frames 5 --fork-first
	expect_frames "a child that makes a device on its parent's instance" 5 '.timeMs > 0'
fi

# It fails if its own files were touched.
has_frames_after_gap() {
	sed -n '/"reason":"gap"/,$p' "$1" | grep -c '"type":"frame"' >/dev/null
}
for kind in files sockets; do
	follow $kind
	GPUC_TAG=1 start_gated --close-files $kind
	# Once the layer rests: no thread can defend a descriptor that is closed as it uses it.
	step
	wait_until has_frames $kind 5
	step_until has_frames_after_gap $kind
	exec 3>&-
	wait "$program"
	kill "$follower"
	echo "ok: a program that closes our descriptors and opens $kind leaves a gap, and goes on"
done

# Recordings keep their queries when the listener leaves, and those must still be reset.
validate
follow first -c pipeline.vertices --ranges
GPUC_TAG=1 start_gated --prerecorded --in-flight 2
step_until has_frames first 5
kill "$follower"
wait "$follower" || true
step
step
follow second -c pipeline.vertices
step_until has_frames second 5
frames_of second
expect_json "buffers recorded for one listener serve the next" frames 'all(.values[].value == 3)'
exec 3>&-
kill "$follower" "$program"
expect_equal "validation" "$(complaints_in gated)" ""
unset VK_INSTANCE_LAYERS

# 1,500 frames of 20 ranges are more than the socket and the layer's queue hold.
follow flood --ranges
GPUC_TAG=1 start_gated --passes 20 --draws 0 --width 1 --height 1 --gate 750
kill -STOP "$daemon"
echo >&3
wait_until grep -qx "at 750" gated
sleep 1.5 # Until then, it could be a daemon that is only busy.
echo >&3
wait_until grep -qx "at 1500" gated
GPUC_ENABLE=1 workload || fail "a new program needs the daemon"
echo "ok: a stopped daemon holds nobody up"
kill -CONT "$daemon"
is_accounted_for() {
	jq --exit-status --slurp --argjson pid "$program" '(map(select(.pid == $pid)) | length) +
		(map(.count // 0) | add) == 1500 and any(.reason == "overflow")' flood >/dev/null 2>&1
}
wait_until is_accounted_for
echo "ok: every frame arrives or is counted as lost"
