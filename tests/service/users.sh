#!/bin/bash
# Two users learn nothing of each other through either front, and cannot speak for each other.
# shellcheck source=tests/bus/lib.sh
source "$GPUC_SOURCE/tests/bus/lib.sh"
need_other_users

add_card 1
add_process 4001 "$(id -u nobody)" secret-game
add_process 4002 "$(id -u daemon)" bobs-game
printf '[access]\ngroup = %s\n' "$(id -gn bin)" >settings
start_bus
start_bus_daemon --sysroot sysroot --config settings

cp public/marker public/secret-program
GPUC_TAG=abc start_program "${alice[@]}" secret-program 200 7.25
secret=$program
GPUC_TAG=abc start_program "${bob[@]}" marker 200 1
own=$program
start_caller alice "${alice[@]}"
start_caller bob "${bob[@]}"
session=$(open_session alice $manager Manager OpenFrames 'uasa{sv}' 0 0 0)
wait_until heard alice 'any(.signal == "Frames")'

# Bob tries every way in. All that he is told ends up in bob.json and bob.txt.
open_session bob $manager Manager OpenFrames 'uasa{sv}' 0 0 1 ranges b 1 >/dev/null
open_session bob $card Device OpenProcesses 'ta{sv}' 100000000 0 >/dev/null
open_session bob $card Device OpenCgroups 'ta{sv}' 100000000 0 >/dev/null
for request in "$manager $name.Manager "{ListPrograms,ListDevices,"GetFrames uu 0 20","ReadFrames uuas 0 20 0"} \
	"$card $name.Device "{ListCounters,ReadProcesses,ReadCgroups,"Read as 1 *"} \
	"$manager org.freedesktop.DBus.ObjectManager GetManagedObjects" \
	"$manager/sessions org.freedesktop.DBus.Introspectable Introspect"; do
	ask bob "$request" >out
	expect_json "${request#* }" out '.[0].reply'
done
expect_error "her frames" AccessDenied "another user" bob $manager $name.Manager GetFrames uu $secret 1
expect_error "a session on them" AccessDenied "another user" bob $manager $name.Manager OpenFrames 'uasa{sv}' $secret 0 0
expect_error "her use" AccessDenied "another user" bob $card $name.Device OpenProcesses 'ta{sv}' 100000000 1 pid u $secret
"${bob[@]}" busctl call $name "$session" $name.Session Close 2>/dev/null && fail "he closed her session"
{
	"${bob[@]}" gpuc frames --count 20 --json
	"${bob[@]}" gpuc processes --json
	"${bob[@]}" gpuc counters --json
} >bob.txt
expect_refusal "busctl shows how to get access" "access denied.*usermod" \
	"${bob[@]}" busctl call $name $manager $name.Manager GetFrames uu $secret 1
expect_refusal "her frames on the socket" "access denied.*usermod" "${bob[@]}" gpuc frames --pid $secret --count 1

wait_until heard bob 'any(.signal == "Frames") and any(.signal == "Usage")'
cat bob.json bob.txt >told
expect_json "he sees his own" told "[.. | scalars] | any(. == $own) and any(. == \"bobs-game\")"
expect_json "he sees nothing of hers" told "([.. | numbers] | all(. != 7.25)) and
	([.. | strings] | all(test(\"secret|user-$(id -u nobody)|${session##*/}\") | not))"
expect_json "nor her pids" told \
	"[.. | (objects | .pid), (arrays | select(length > 2) | .[0])] | all(. != $secret and . != 4001)"
expect_json "she hears only her own, though he uses her tag" alice.json \
	"map(select(.signal == \"Frames\") | .data[0][][0]) | unique == [$secret]"

# Privilege is the way in.
member=(setpriv --reuid=daemon --regid="$(id -g daemon)" --groups="$(id -g bin)")
"${member[@]}" busctl --json=short call $name $manager $name.Manager GetFrames uu $secret 1 >out
expect_json "a member of the group sees her frames on the bus" out ".[0].data[0][0][3] == 7.25"
"${member[@]}" gpuc frames --pid $secret --count 1 --json >out
expect_json "and on the socket" out 'any(.timeMs == 7.25)'
start_program marker 200 1
call $manager Manager GetFrames uu 0 20 >out
expect_json "even for root, pid 0 is its own processes" out ".[0] | map(.[0]) | unique == [$program]"

expect_refusal "taking the daemon's name" 'Access denied|not allowed' \
	"${bob[@]}" busctl call org.freedesktop.DBus / org.freedesktop.DBus RequestName su $name 2

# With a strict umask and no access group: first in a new folder, then over a dead daemon's socket.
GPUC_SOCKET=$scratch/run/socket
printf '[access]\ngroup = no-such-group\n' >settings
umask 077
for place in "a new folder" "a leftover socket"; do
	gpucd --socket "$GPUC_SOCKET" --bus none --sysroot sysroot --config settings --ready-fd 3 3>"$place" &
	wait_until test -s "$place"
	"${bob[@]}" gpuc sample -c gpu.busy --period 100ms --count 1 --json >out
	expect_json "a plain user is served in $place" out 'any(.values["gpu.busy"].value == 42)'
	expect_refusal "and denied what is not his" "access denied" "${bob[@]}" gpuc pause -- true
	kill -KILL $!
	wait $! || true
	expect_refusal "which differs from no daemon" "not running" "${bob[@]}" gpuc devices
done
