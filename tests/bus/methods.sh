#!/bin/bash
# What one busctl call can do, and what it is told when it asks for something wrong.
# shellcheck source=tests/bus/lib.sh
source "$GPUC_SOURCE/tests/bus/lib.sh"

add_card 1
add_process 4001 "$UID" game
add_process 4002 "$UID" $'<b>\e[2J\xff'
start_bus
start_bus_daemon --sysroot sysroot

busctl --json=short call $name $manager org.freedesktop.DBus.ObjectManager GetManagedObjects >out
expect_json "the first list of objects is complete" out \
	".[0].data[0][\"$card\"][\"$name.Device\"] | .Id.data == \"pci-0000:01:00.0\" and .Driver.data == \"amdgpu\""
call $manager Manager ListDevices >out
expect_json "devices" out ".[0] | length == 1 and .[0][:2] == [\"$card\", \"pci-0000:01:00.0\"]"
expect_equal "version" "$(busctl get-property $name $manager $name.Manager Version)" \
	"s \"$(gpucd --version | cut -d' ' -f2)\""

call $card Device ListCounters >out
expect_json "counters have units" out '.[0] | any(.[:2] == ["gpu.power", "watts"] and .[4] == "device")'
expect_equal "a card without a counter bank has no blocks" "$(call $card Device ListBlocks)" '[]'

call $card Device Read as 2 gpu.power memory.used >out
expect_json "values come in the order asked" out '.[0] | (.[0][1] - 41.045 | fabs) < 1e-9 and
	map(del(.[1])) == [["gpu.power", "watts", "ok"], ["memory.used", "bytes", "ok"]]'
call $card Device Read as 0 >out
expect_json "no names means the sensors" out '.[0] | any(. == ["gpu.busy", 42, "percentage", "ok"])'

call $card Device ReadProcesses >out
expect_json "use by process" out ".[0] | map(.[:3]) == [[4001, $UID, \"game\"], [4002, $UID, \"<b>?[2J?\"]]
	and (.[0][4] | any(.[:4] == [\"memory.resident\", 2097152, \"bytes\", \"ok\"]))"
call $card Device ReadCgroups >out
expect_json "use by cgroup" out ".[0] | length == 1 and .[0][3] == \"/user-$UID.slice\"
	and (.[0][4] | any(.[:2] == [\"memory.resident\", 4194304]))"

start_program marker 100
kill -STOP $program
call $manager Manager GetFrames uu $program 1 >silent &
silent=$!
start_caller patient
echo "$manager $name.Manager GetFrames uu $daemon 1" >patient.input

start_program marker 100
untimed=$program
start_program marker 100 1.5
call $manager Manager GetFrames uu $program 5 >out
expect_json "consecutive frames of one process" out ".[0] | length == 5 and .[4][1] - .[0][1] == 4
	and all(.[0] == $program and .[2] > 0 and .[3:] == [1.5, 3, 1])"
call $manager Manager GetFrames uu 0 100 >out
expect_json "pid 0 is any process" out ".[0] | map(.[0]) | unique == ([$untimed, $program] | sort)"
expect_equal "no frames were asked for" "$(call $manager Manager GetFrames uu 0 0)" '[]'

start_caller c
ask c $manager $name.Manager ReadFrames uuas $untimed 1 1 gpu.power >out
expect_json "what was not measured is no number" out '.[0].data[0][0] | .[3] == null and
	.[6:10] == ["marker", "pci-0000:01:00.0", "unsupported", 0] and .[13:15] == ["mark", "marks"] and
	(.[17][0] | .[0] == "gpu.power" and .[2] == "watts")'

expect_error "an unknown counter" UnknownCounter 'gpu.powr.*gpu.power' c $card $name.Device Read as 1 gpu.powr
expect_error "an empty name" InvalidArgs 'empty' c $card $name.Device Read as 1
expect_error "a control character" InvalidArgs 'control' c $card $name.Device Read as 1 $'a\eb'
expect_error "a bad period" InvalidArgs 'period' c $card $name.Device OpenSamples 'asta{sv}' 0 0 0
expect_error "an unknown process" UnknownProcess 99999999 c $manager $name.Manager GetFrames uu 99999999 1
expect_error "a pid past all pids" UnknownProcess 4294967295 c $manager $name.Manager GetFrames uu 4294967295 1
open=(c "$manager" "$name.Manager" OpenFrames 'uasa{sv}' 0 0 1)
expect_error "an unknown device" UnknownDevice nowhere "${open[@]}" device s nowhere
expect_error "an unknown option" InvalidArgs "'latency'.*latency_ns" "${open[@]}" latency t 1
expect_error "an option's type" InvalidArgs "type 't'" "${open[@]}" latency_ns u 1
# shellcheck disable=SC2046
expect_refusal "too many names" "use a glob" busctl call $name $card $name.Device Read as 8000 $(seq 1000 8999)

wait $silent
expect_equal "a process without frames gives none, in the end" "$(<silent)" '[]'
wait_until heard patient 'length == 1'
expect_json "one without the layer is told how to get it" patient.json \
	'.[0] | (.error | endswith(".NoLayer")) and (.data[0] | test("GPUC_ENABLE=1"))'

expect_refusal "a second daemon" "another gpucd has the name" \
	gpucd --socket second --bus system --sysroot sysroot
kill $bus
wait $daemon && fail "the daemon did not report the loss of its bus"
echo "ok: the daemon fails when its bus goes, to be restarted"
