#!/bin/bash
# Sessions stream to their owner, exist for nobody else, and end in good order.
# shellcheck source=tests/bus/lib.sh
source "$GPUC_SOURCE/tests/bus/lib.sh"

items() {
	echo "map(select(.signal == \"$1\") | .data[0][])"
}

add_card 1
add_process 4001 "$UID" game
printf '[limits]\nsessions = 4\n' >settings
start_bus
start_bus_daemon --sysroot sysroot --config settings
start_program marker 1000 0.25
start_caller other
start_caller owner

frames=$(open_session owner $manager Manager OpenFrames 'uasa{sv}' $program 0 1 latency_ns t 0)
wait_until heard owner "$(items Frames) | length >= 500"

ask other $manager org.freedesktop.DBus.ObjectManager GetManagedObjects >out
expect_json "others cannot list it" out ".[0].data[0] | map(.[0]) == [\"$card\"]"
ask other $manager/sessions org.freedesktop.DBus.Introspectable Introspect >out
expect_json "nor find it in the tree" out ".[0].data[0] | contains(\"${frames##*/}\") | not"
expect_error "nor close it" UnknownObject . other "$frames" $name.Session Close
expect_error "nor read it" UnknownObject . other "$frames" org.freedesktop.DBus.Properties Get ss $name.Session Kind
expect_json "nor hear it" other.json 'all(.signal | not)'
ask owner $manager org.freedesktop.DBus.ObjectManager GetManagedObjects >out
expect_json "its owner can" out ".[0].data[0] | any(.[0] == \"$frames\")"

ask owner "$frames" $name.Session Close >/dev/null
expect_error "a closed session is gone" UnknownObject . owner "$frames" $name.Session Close
expect_json "no signal follows Close" owner.json '.[-2].reply == "Close"'
expect_json "every frame, in order" owner.json "$(items Frames) | map(.[1]) | . == [range(.[0]; .[-1] + 1)]"
expect_json "frames share signals, even with no latency" owner.json \
	"($(items Frames) | length) > 5 * (map(select(.signal)) | length)"

samples=$(open_session owner $card Device OpenSamples 'asta{sv}' 1 'gpu.bus*' 100000000 0)
ask owner "$samples" org.freedesktop.DBus.Properties GetAll s $name.Session >out
expect_json "what was granted" out '.[0].data[0] | map({(.[0]): .[1][0]}) | add == {Kind: "samples",
	Device: "pci-0000:01:00.0", Counters: [["gpu.busy", "percentage"]], PeriodNs: 1e8, LatencyNs: 5e7}'
wait_until heard owner "$(items Samples) | any(.[1] == 1e8 and .[2][0][:5] == [\"gpu.busy\", 42, \"percentage\", \"ok\", 1])"
open_session owner $card Device OpenProcesses 'ta{sv}' 100000000 0 >/dev/null
open_session owner $card Device OpenCgroups 'ta{sv}' 100000000 0 >/dev/null
wait_until heard owner "$(items Usage) | map(.[2][][0]) | unique == [0, 4001]"
echo "ok: samples, and use by process and cgroup"

open_session owner $manager Manager OpenFrames 'uasa{sv}' 0 0 0 >/dev/null
expect_error "bus sessions count against the user's limit" LimitsExceeded limit \
	other $manager $name.Manager GetFrames uu 0 1
kill $caller
wait_until call $manager Manager GetFrames uu 0 1 &>/dev/null
echo "ok: sessions end when their owner leaves"
kill $program

open_session other $card Device OpenSamples 'asta{sv}' 0 100000000 0 >/dev/null
add_card 2
wait_until heard other "any(.signal == \"InterfacesAdded\" and .data[0] == \"${card/01/02}\")"
rm -r sysroot/sys/class/drm/card2

# No udev event tells a probe that has stopped since it saw the card, but a list does.
has_gone() {
	gpuc devices >/dev/null
	heard other "any(.signal == \"InterfacesRemoved\" and .data[0] == \"${card/01/02}\")"
}
wait_until has_gone
echo "ok: devices come and go"

echo "$manager $name.Manager GetFrames uu $daemon 1" >other.input
ask other $manager $name.Manager ListPrograms >/dev/null
kill $daemon
wait $daemon
wait_until heard other 'any(.signal == "Closed" and (.data[0] | endswith(".Stopping")))'
wait_until heard other 'any(.error // "" | endswith(".Stopping"))'
echo "ok: a daemon that stops says so to sessions and calls"

start_bus_daemon --sysroot sysroot
start_caller many
for _ in {1..40}; do
	echo "$manager $name.Manager OpenFrames uasa{sv} 0 0 0"
done >many.input
wait_until heard many 'map(select(.reply)) | length == 40'
ask many $manager org.freedesktop.DBus.ObjectManager GetManagedObjects >out
expect_json "many sessions do not make a long list" out '.[0].data[0] | length == 1 + 32'
kill $daemon
wait $daemon

printf '[limits]\nsessions = 1\n' >settings
gpucd --socket "$GPUC_SOCKET" --sysroot sysroot --config settings &
wait_until name_is_owned $name
open_session other $card Device OpenSamples 'asta{sv}' 0 100000000 0 >/dev/null
kill $bus
wait_until gpuc sample --count 1 &>/dev/null
echo "ok: a daemon that can do without the bus ends the sessions that were on it"
