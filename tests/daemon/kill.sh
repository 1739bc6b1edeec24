# shellcheck shell=bash
# Kills the daemon, a probe, a client or the measured program at random moments, on the navi31 model.
# The others must live on, measuring must resume, and no clock mode may stay held. KILLS (40) is how
# many times.
[[ ${GPUC_MODEL-} ]] || exec with-model navi31:overlap bash "$0"
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
need_vulkan
need workload

RANDOM=1
copied=65536
declare -A pids

start_program() {
	GPUC_ENABLE=1 workload --frames 0 --sleep-ms 5 --copy "$copied" &
}

start_follower() {
	gpuc frames -c memory.read_bytes --json >frames.out &
}

start_sampler() {
	gpuc sample -c memory.read_bytes --period 50ms --json >samples.out &
}

start() {
	"start_$1"
	pids[$1]=$!
}

has_number() {
	tail -c "+$2" "$1" | grep -q '"memory.read_bytes":{"value":[0-9]'
}

expect_measuring() {
	local output
	for output in frames.out samples.out; do
		wait_until has_number "$output" $(($(stat -c %s "$output") + 1))
	done
}

kill_probe() {
	local probe
	for probe in $(<"/proc/$daemon/task/$daemon/children"); do
		kill -KILL "$probe" 2>/dev/null || true
	done
}

kill_and_restart() {
	kill -KILL "${pids[$1]}"
	wait "${pids[$1]}" 2>/dev/null || true
	start "$1"
}

touch frames.out samples.out
for part in daemon program follower sampler; do
	start "$part"
done

parts=(daemon probe program follower sampler)
for ((round = 0; round < ${KILLS:-40}; round++)); do
	victim=${parts[RANDOM % ${#parts[@]}]}
	# A client that is only starting would take a missing daemon for an error.
	[[ $victim != daemon ]] || expect_measuring
	sleep "0.$((RANDOM % 3))$((RANDOM % 10))"
	if [[ $victim == probe ]]; then
		kill_probe
	else
		kill_and_restart "$victim"
	fi
	for part in "${!pids[@]}"; do
		kill -0 "${pids[$part]}" || fail "killing the $victim ended the $part"
	done
done
expect_measuring
echo "ok: measuring resumed after $round kills"

kill "${pids[follower]}" "${pids[sampler]}"
wait "${pids[follower]}" "${pids[sampler]}" || true
expect_json 'no frame has a wrong number' frames.out "map(.values[\"memory.read_bytes\"].value // empty)
	| length > 0 and all(. == $copied)"

is_released() {
	with-model --state | jq --exit-status '.clockMode == "default" and (.sampling | not)' >/dev/null
}
wait_until is_released
echo 'ok: the hardware is released while the program and the daemon run on'
