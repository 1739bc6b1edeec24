# shellcheck shell=bash
# Whatever goes wrong gives a named error or status, and never a number.
# shellcheck source=tests/counters/lib.sh
. "$GPUC_SOURCE/tests/counters/lib.sh" navi31 radv

start_daemon --bus none
waves=$([[ $model == radv ]] && echo vulkan.waves || echo amd.waves)

# expect_only WHAT FILE STATUS
expect_only() {
	expect_json "$1" "$2" \
		"[.[].values[]?] | all(.value == null) and any(.status == \"$3\")"
}

with-model --set busy
record "$waves" --frames 10
expect_only "a frame while an outsider holds the clock mode" frames busy
if [[ $model != radv ]]; then
	with-model --set short
	record "$waves" --frames 10
	expect_only "a frame with a short result" frames failed
fi

with-model --set lost
gpuc run -c "$waves" -o recording -- workload --frames 10 2>/dev/null || true
expect_json "a lost device leaves a gap and no number" recording \
	'any(.reason == "gap") and all(.[].values[]?; .value == null)'
with-model --set
wait_until gpu_is_free

# A holder is stopped, and later killed. RADV lets the next program count under the clock mode of the
# first, which ends with it.
with-model --set overlap
gpuc frames -c "$waves" --json >stream &
client=$!
GPUC_ENABLE=1 workload --frames 0 --sleep-ms 5 &
stopped=$!
wait_until has_status stream ok
kill -STOP $stopped
GPUC_ENABLE=1 workload --frames 0 --sleep-ms 5 &
heir=$!
wait_until has stream ".pid == $heir and any(.values[]?.status; IN(\"ok\", \"busy\"))"
kill -KILL $stopped
wait_until gpu_is ".clockOwner == $heir"
seen=$(jq --null-input --raw-input '[inputs | fromjson? | .frameIndex] | last' stream)
wait_until has stream ".pid == $heir and .frameIndex > $seen and any(.values[]?; .status == \"ok\")"
stop $heir $client
expect_json "the next holder takes the clock mode for itself" stream 'all(.[].values[]?; .value != 0)'
with-model --set
wait_until gpu_is_free

if [[ $model == radv ]]; then
	expect_refusal "a raw event on RADV" "amd.raw.gl2c.0.3" gpuc run -c amd.raw.gl2c.0.3 -- true
	exit 0
fi

for command in "sample --count 1 -c" "run -c"; do
	read -ra words <<<"$command"
	[[ $command == run* ]] && rest=(-- true) || rest=()
	expect_refusal "${words[0]}: an event out of range" "event 259 is out of range.* 0 to 258" \
		gpuc "${words[@]}" amd.raw.gl2c.0.259 "${rest[@]}"
	expect_refusal "${words[0]}: an instance out of range" "instance 24 is out of range.* 0 to 23" \
		gpuc "${words[@]}" amd.raw.gl2c.24.0 "${rest[@]}"
	expect_refusal "${words[0]}: a block that the chip lacks" "no block 'gl1xa'" \
		gpuc "${words[@]}" amd.raw.gl1xa.0.0 "${rest[@]}"
done

# expect_fault VARIANT PERIOD STATUS: and that numbers come back once the fault has gone.
expect_fault() {
	with-model --set "$1"
	gpuc sample -c amd.gpu_cycles --period "$2" --json >samples &
	local client=$!

	wait_until has_status samples "$3"
	head -n "$(wc -l <samples)" samples >faulty
	expect_only "the whole device, $1" faulty "$3"
	with-model --set
	wait_until has_status samples ok
	stop $client
	wait_until gpu_is_free
}
expect_fault busy 10ms busy
expect_fault short 10ms failed
expect_fault lost 10ms failed
expect_fault no-vmid 500us failed

# Outside work keeps all 192 SIMDs busy at 2 GHz: 384 vector cycles a nanosecond.
with-model --set hot
gpuc sample -c amd.valu_cycles --period 1s --count 1 --json >samples
expect_json "32-bit counters do not overflow in a long period" samples \
	'.[0] | .values[].value / .durationNs | . > 340 and . < 430'

with-model --set
gpuc sample -c amd.valu_cycles --period 500us --json >samples &
wait_until has_status samples ok
with-model --set hot
wait_until has samples '(.values[]?.value // 0) / .durationNs | . > 340 and . < 430'
wait_until has_status samples failed
echo "ok: a clamped stream fails, until its rows are short enough"
