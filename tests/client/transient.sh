#!/bin/bash
# With no daemon, gpuc starts the user's own, which leaves with its last client.
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
need jq
[[ ! -e /run/gpuc/socket ]] || skip "this machine has a system daemon"
unset GPUC_SOCKET
marks=$GPUC_BUILD/client/examples/marks

GPUC_DAEMON=/nowhere expect_refusal "no gpucd to start" "nowhere cannot be started" gpuc devices
printf '#!/bin/sh\nexec gpucd --config /nowhere "$@"\n' >broken
chmod +x broken
GPUC_DAEMON=./broken expect_refusal "the daemon's reason is passed on" \
	"cannot start gpucd: .*/nowhere: No such file" gpuc devices

# The daemon outlives the command that started it, and must not hold its pipes open.
mkfifo first second
exec 3<>first 4<>second
held=$( {
	gpuc run sh -c 'touch started; read -r _ <first' 2>/dev/null 5>&1
	echo ended
} &
	wait_until test -e started
	gpuc run sh -c 'touch joined; read -r _ <second' >/dev/null 2>&1 &
	wait_until test -e joined
	echo >&3
)
expect_equal "its pipes close while the daemon stays" "$held" ended
test -S gpuc/socket
echo >&4
wait_until test ! -e gpuc/socket

gpuc run -o moved.jsonl env XDG_RUNTIME_DIR=/ "$marks" 2 2>/dev/null
expect_json "a program with another runtime folder still finds it" moved.jsonl 'length == 3'

# Some of these start one together, and some meet one that is leaving.
for lane in 1 2 3; do
	for round in 1 2 3; do
		gpuc run -o "$lane-$round.jsonl" "$marks" 2 2>/dev/null || echo "$lane-$round" >>failed
	done &
done
wait
[[ ! -e failed ]] || fail "these failed: $(<failed)"
cat ./?-?.jsonl >all
expect_json "races lose no frame" all 'map(select(.type == "frame")) | length == 18'
wait_until test ! -e gpuc/socket
