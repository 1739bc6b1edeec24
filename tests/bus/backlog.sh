#!/bin/bash
# A reader or a bus that stops costs a bounded amount, is told what it lost, and harms nobody.
# shellcheck source=tests/bus/lib.sh
source "$GPUC_SOURCE/tests/bus/lib.sh"

# Far more than the bus would hold for us (tests/bus/system.conf) or we for it.
let_frames_pass() {
	gpuc frames --pid $program --count 100000 --json >/dev/null
}

# The frames that the caller missed, from one signal to the next, are those that it was told of.
expect_losses_counted() {
	wait_until grep -q '^{"signal":"Lost"' "$1.json"
	ask "$1" "$session" $name.Session Close >/dev/null
	jq --compact-output 'select(.signal) | .data[0] |= if type == "array" then map(.[1]) else . end' \
		"$1.json" >indexes
	# shellcheck disable=SC2016
	expect_json "$1: losses are counted where they happened" indexes '
		reduce .[] as $s ({right: true};
			if $s.signal == "Lost" then if .next then .next += $s.data[0] else . end
			else .right = (.right and (.next // $s.data[0][0]) == $s.data[0][0]) |
				.next = $s.data[0][-1] + 1 end) | .right'
}

add_card 1
start_bus
start_bus_daemon --sysroot sysroot
start_program marker 50000 1

start_caller stopped-reader
session=$(open_session stopped-reader $manager Manager OpenFrames 'uasa{sv}' 0 0 0)
kill -STOP $caller
let_frames_pass
call $manager Manager GetFrames uu 0 3 >out
expect_json "others are served beside a stopped reader" out '.[0] | length == 3'
kill -CONT $caller
expect_losses_counted stopped-reader

start_caller stopped-bus
session=$(open_session stopped-bus $manager Manager OpenFrames 'uasa{sv}' 0 0 0)
kill -STOP $bus
let_frames_pass
kill -CONT $bus
expect_losses_counted stopped-bus

call $manager Manager GetFrames uu 0 4294967295 >out
expect_json "an endless count gives a bounded reply" out '.[0] | length > 0 and length < 30000'
