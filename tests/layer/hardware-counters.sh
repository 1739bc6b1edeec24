# shellcheck shell=bash
# Per-frame samples under the lease, on the driver models, which fail the test on any broken rule.
if [[ -z ${GPUC_MODEL-} ]]; then
	with-model navi31 bash "$0" && with-model radv bash "$0"
	exit
fi
# shellcheck source=tests/layer/lib.sh
. "$GPUC_SOURCE/tests/layer/lib.sh"
need workload
start_daemon

bytes=memory.read_bytes
copying=(--passes 0 --copy 4096)

clock_is() {
	[[ $(with-model --state | jq -r .clockMode) == "$1" ]]
}

has_no_sessions() {
	[[ $(with-model --state | jq .sessions) == 0 ]]
}

# The lease comes just after the first plan, so the first frames may be too early for it.
# expect_sampled WHAT FILTER
expect_sampled() {
	expect_json "$1" frames "map(select(.values[\"$bytes\"].status != \"not_scheduled\")) |
		length > 0 and all(.values[\"$bytes\"] as \$it | $2)"
}

# sample OPTION...: long enough for the lease to arrive on a busy machine.
sample() {
	GPUC_TAG=1 start_gated "$@"
	follow followed -c $bytes
	step_until grep -qE '"status":"(ok|estimated|unsupported|busy|failed)"' followed
	step
	wait_until grep -q "\"frameIndex\":$((gate_frame - 1))," followed
	exec 3>&-
	wait "$program"
	kill "$follower"
	wait "$follower" || true
	frames_of followed
	rm followed
}

# shellcheck disable=SC2016
{
	sample "${copying[@]}" --in-flight 3 --heavy-every 2
	expect_sampled "each frame has its own count" \
		'$it.status == "ok" and $it.value == 4096 * (1 + .frameIndex % 2 * 9)'
	expect_sampled "and is flagged, since the clocks are pinned" '.flags | index("clocks_pinned") != null'
	clock_is default || fail "the clock mode outlived its program"

	sample --copy 4096 --delimiter boundary --submits 4 --threads 2 --submit2 --dynamic
	expect_sampled "command buffers add up" '$it.status != "ok" or $it.value == 4 * 4096'

	sample "${copying[@]}" --prerecorded
	expect_sampled "reusable buffers are left alone" '$it.status == "unsupported"'

	sample --copy 4096 --suspend
	expect_sampled "so are suspended passes" '$it.status == "unsupported"'

	sample --copy 4096 --secondaries --vulkan-1.0
	expect_sampled "secondaries break no rule" '$it.value == 4096 or $it.status == "unsupported"'
}

GPUC_TAG=1 start_gated "${copying[@]}"
follow left -c $bytes
step_until grep -q '"status":"ok"' left
! clock_is default || fail "the clocks were not pinned"
kill "$follower"
wait_until clock_is default
wait_until has_no_sessions
echo "ok: an idle program lets go, of the driver's memory too, when the listener leaves"

follow orphaned -c $bytes
step_until grep -q '"status":"ok"' orphaned
kill -KILL "$daemon"
wait_until clock_is default
echo "ok: and when the daemon dies"
