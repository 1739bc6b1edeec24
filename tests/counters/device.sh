# shellcheck shell=bash
# Hardware counters for the whole device, with no program instrumented.
# shellcheck source=tests/counters/lib.sh
. "$GPUC_SOURCE/tests/counters/lib.sh" navi21 navi31 navi48 navi31:no-split

need dbus-daemon busctl
dbus-daemon --session --nofork --address "$DBUS_SESSION_BUS_ADDRESS" 2>/dev/null &
wait_until test -S bus
start_daemon --bus session

# count_waves PERIOD: leaves in "samples" a stream that spans 20 frames of 3 waves each.
count_waves() {
	gpuc sample -c amd.waves,amd.gpu_cycles --period "$1" --json >samples &
	local client=$! ended_ns

	wait_until has samples '.values["amd.gpu_cycles"].value > 0'
	workload --frames 20 --dispatches 2
	ended_ns=$(gpuc sample -c amd.waves --period "$1" --count 1 --json | jq 'select(.timeNs).timeNs')
	wait_until has samples ".timeNs > $ended_ns"
	stop $client
}

total='map(.values["amd.waves"] | select(.value) | .value * .coverage) | add'

count_waves 10ms
# A stream can lose what comes in its last, unfinished row, or between two turns.
least=$([[ $model == *no-split ]] && echo 30 || echo 59.9)
jq --slurp "$total" samples >counted
expect_json "work is counted once" counted ".[0] > $least and .[0] < 60.1"
pins=$([[ $model == navi21 ]] && echo false || echo true)
expect_json "the clock mode is flagged just where it is needed" samples \
	"all(.[].values[]? | select(.value); (.flags // [] | any(. == \"clocks_pinned\")) == $pins)"
if [[ $model == *no-split ]]; then
	gpu_is '.traces == .samples' || fail "another vendor's driver got a cumulative sample"
else
	gpu_is '.traces == 0' || fail "it streamed without need"
fi
wait_until gpu_is_free

gpuc sample -c amd.gpu_cycles --period 100us --count 2000 --json >samples
expect_json "periods under a millisecond are streamed, and follow the 2 GHz clock" samples \
	'map(select(.values[]?.status == "ok") | .values[].value / .durationNs) | sort
	| length > 0 and (.[length / 2 | floor] | . > 1.9 and . < 2.1)'
gpu_is '.traces > 0' || fail "nothing was streamed"
wait_until gpu_is_free

# expect_streamed WHAT COUNTERS: each gets a number, and none is ever beyond the driver.
expect_streamed() {
	gpuc sample -c "$2" --period 500us --json >samples &
	local client=$! counter

	for counter in ${2//,/ }; do
		wait_until has samples ".values[\"$counter\"].value"
	done
	stop $client
	! has_status samples unsupported || fail "$1: $(grep -m1 unsupported samples)"
	echo "ok: $1"
}
expect_streamed "events take turns where a block streams fewer than it counts" \
	"$(seq --separator , --format amd.raw.sc.0.%g 6)"
[[ $model != navi21 ]] ||
	expect_streamed "the Infinity Cache is never streamed" amd.gpu_cycles,amd.raw.df_mall.0.1

read_over_dbus() {
	local device
	device=$(busctl --user --list tree org.gpuc.Counters1 | grep -i -m1 '/devices\?/')
	busctl --user --json=short call org.gpuc.Counters1 "$device" org.gpuc.Counters1.Device \
		Read as 1 amd.gpu_cycles >reply
}
read_over_dbus
expect_json "busctl alone reads a counter with its unit" reply \
	'.[0].data[0][0] | .[0] == "amd.gpu_cycles" and .[1] > 0 and .[2] == "cycles"'

[[ $model == navi31 ]] || exit 0

gpuc sample -c amd.gpu_cycles --period 10ms --json >samples &
client=$!
wait_until has_status samples ok
record pipeline.vertices --frames 5
expect_json "other programs' frames are flagged while the probe holds the clock mode" frames \
	'all(.flags | any(. == "clocks_pinned"))'

probe=$(with-model --state | jq .clockOwner)
kill -KILL "$probe"
wait_until gpu_is ".clockOwner != $probe"
wait_until gpu_is '.clockOwner != 0'
echo "ok: a crashed probe loses the clock mode, and is replaced"
kill -KILL "$daemon"
wait_until gpu_is_free
echo "ok: a crashed daemon leaves no clock mode behind"
