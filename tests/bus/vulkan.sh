#!/bin/bash
# A session bus starts the daemon, which gives a real Vulkan program's frames, counters and ranges.
# shellcheck source=tests/bus/lib.sh
source "$GPUC_SOURCE/tests/bus/lib.sh"
need workload
need_vulkan

mkdir services
sed -E "s|^Exec=\S+(.*)|Exec=$GPUC_DAEMON\1 --socket $GPUC_SOCKET|" \
	"$GPUC_BUILD/dbus/session/$name.service" >"services/$name.service"
cat >session.conf <<EOF
<busconfig>
  <type>session</type>
  <listen>$DBUS_SESSION_BUS_ADDRESS</listen>
  <servicedir>services</servicedir>
  <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
</busconfig>
EOF
dbus-daemon --config-file=session.conf --nofork 2>bus.log &
wait_until test -S bus

call $manager Manager ListDevices >out
expect_json "the call that starts the daemon finds the devices" out '.[0] | any(.[2] | test("llvmpipe"))'

GPUC_ENABLE=1 start_program workload --frames 0 --sleep-ms 10 --draws 2 --labels --ui
call $manager Manager GetFrames uu 0 3 >out
expect_json "aggregates" out ".[0] | length == 3 and all(.[0] == $program and .[4:] == [2, 1]) and .[2][3] > 0"

start_caller c
open_session c $manager Manager OpenFrames 'uasa{sv}' $program 1 pipeline.vertices 1 ranges b 1 >/dev/null
wait_until heard c 'map(select(.signal == "Frames") | .data[0][]) | any(
	.[17] == [["pipeline.vertices", 9, "generic", "ok", 1, 0]] and
	(.[18] | any(.[:3] == ["Main view", "label", 0] and .[4] > 0 and .[5] == "ok")))'
echo "ok: counters and ranges"
