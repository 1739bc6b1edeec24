#!/bin/bash
# A program in its own PID, mount and network namespaces, with the socket mounted in, as in Flatpak.
# shellcheck source=tests/lib.sh
source "$GPUC_SOURCE/tests/lib.sh"
need workload unshare jq
need_vulkan

namespaces=(unshare --map-root-user --pid --fork --kill-child --mount-proc --net)
"${namespaces[@]}" mount -t tmpfs none /run || skip "cannot make namespaces"

# The socket appears at its usual path, in a /run that only the sandbox has.
# shellcheck disable=SC2016
sandbox=("${namespaces[@]}" sh -c 'mount -t tmpfs none /run && mkdir /run/gpuc &&
	touch /run/gpuc/socket && mount --bind "$GPUC_SOCKET" /run/gpuc/socket &&
	unset GPUC_SOCKET && exec "$@"' sandbox)

start_daemon --bus none
gpuc run -o outside.jsonl -- "${sandbox[@]}" workload --frames 10 2>summary
expect_json "a recording from outside has every frame, under the real pid" outside.jsonl \
	'map(select(.type == "frame")) | map(.frameIndex) == [range(10)] and
	all(.process == "workload" and .pid != 1)'

"${sandbox[@]}" gpuc run -c pipeline.vertices -o inside.jsonl -- workload --frames 10 2>summary
expect_json "so has one from inside" inside.jsonl \
	'map(select(.type == "frame")) | length == 10 and all(.values["pipeline.vertices"].value == 3)'

gpuc doctor | sed -n '/copy of the layer/,$p' | tail -n +2 | HOME=$scratch bash -e
gpuc run -o copied.jsonl -- env XDG_DATA_DIRS=/nowhere XDG_DATA_HOME="$scratch/.var/app/APP/data" \
	workload --frames 10 2>summary
expect_json "the copy of the layer that doctor tells of is enough" copied.jsonl \
	'map(select(.type == "frame")) | length == 10'
