#!/bin/bash
# The lists and streams, and what gpuc says about bad arguments.
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
need_vulkan
need jq

expect_refusal "an unknown command" "unknown command 'rnu'" gpuc rnu
expect_refusal "an unknown option" "unknown option --colour" gpuc devices --colour
expect_refusal "an unknown letter" "unknown option -x" gpuc devices -xj
expect_refusal "a missing value" "must follow --period" gpuc sample --period
expect_refusal "a stray argument" "unexpected argument gpu.power" gpuc sample gpu.power
expect_refusal "a missing program" "expected .*PROGRAM" gpuc run --
for period in 10 0ms -1s fast 1e99s nans '1 s s' ''; do
	expect_refusal "the period '$period'" "--period takes .* such as 10ms" gpuc sample -p "$period"
done
expect_refusal "a bad count" "--count takes a whole number" gpuc frames --count 1.5
expect_refusal "a missing daemon" "not running" gpuc devices

start_daemon
expect_refusal "an unknown device" "99" gpuc devices --device 99
expect_refusal "an unknown counter" "frame.count" gpuc sample -c frame.cuont
expect_refusal "an unwritable file" "cannot write no/file" gpuc sample -c frame.count -o no/file
expect_refusal "a full disk" "No space left" sh -c 'gpuc counters >/dev/full'
expect_refusal "a process without the layer" "not under the layer.*GPUC_ENABLE=1" gpuc frames -p $$
expect_refusal "no such process" "no process 2147483647" gpuc frames --pid 2147483647

gpuc devices --json >devices.json
device=$(jq -r '.[] | select(.name | test("llvmpipe")) | .id' devices.json)
gpuc devices | grep -E "^ +[0-9]+  $device .* llvmpipe" || fail "no row for $device"
gpuc counters --device "$device" --json >counters.json
expect_json "counters" counters.json '.[0] | all(.device == "'"$device"'") and
	any(.name == "pipeline.vertices" and .unit == "generic" and .scope == "frame")'
expect_equal "no blocks" "$(gpuc counters --device "$device" --blocks --json)" "[]"

gpuc sample -d "$device" -c frame.count -c ' Frame.Rate' --period ' 100 MS' -n 3 -o samples
expect_json "a recording of samples" samples 'map(.type) == ["header", "sample", "sample", "sample"]
	and (.[1].values | keys) == ["frame.count", "frame.rate"] and .[3].durationNs == 1e8'
expect_equal "a table of samples" \
	"$(gpuc sample -d "$device" -c frame.count -p 100ms -n 1 | xargs)" \
	"TIME GPU frame.count 0.000 s $(jq "map(.id) | index(\"$device\")" devices.json) not_scheduled"

name=$'m\e[2J"\xff'
cp "$GPUC_BUILD/client/examples/.libs/marks" "$name"
LD_LIBRARY_PATH=$GPUC_BUILD/client/.libs "./$name" 1000000 &
program=$!
gpuc frames --pid $program --count 3 --json >frames.json
expect_json "frames" frames.json 'length == 3 and all(.process == "m?[2J\"?" and .uiViewCount == 1)'
gpuc frames -n 2 >table
expect_equal "the table is aligned" "$(awk '{ print length }' table | uniq -c | awk '{ print $1 }')" 3
gpuc processes --json >processes.json
expect_json "processes" processes.json ".[0] | any(.pid == $program and .sendsFrames)"

(trap '' PIPE && gpuc frames --json 2>said | head -1 >/dev/null)
(trap '' PIPE && gpuc frames 2>>said | head -1 >/dev/null)
expect_equal "a closed pipe ends it quietly" "$(<said)" ""

gpuc frames -o interrupted &
wait_until grep -qs frameIndex interrupted
kill -INT $!
wait $!
expect_json "Ctrl-C leaves a whole recording" interrupted '.[-1].type == "frame"'

gpuc frames --pid $program -o restarted 2>said &
follower=$!
wait_until grep -qs frameIndex restarted
kill -KILL "$daemon"
wait "$daemon" 2>/dev/null || true
start_daemon
resumed() {
	sed -n '/"gap"/,$p' restarted | grep frameIndex >/dev/null
}
wait_until resumed
kill $program
wait $follower
expect_json "one gap for a restart, and an end with the process" restarted \
	'map(select(.type == "lost")) == [{type: "lost", reason: "gap", count: 0}]'
