#!/bin/bash
# shellcheck source=tests/cli/recordings.sh
. "$GPUC_SOURCE/tests/cli/recordings.sh"

# expect_gate WHAT STATUS ARGUMENT...
expect_gate() {
	local status=0
	gpuc compare "${@:3}" >text 2>&1 || status=$?
	[[ $status == "$2" ]] || fail "$1: status $status: $(<text)"
	echo "ok: $1"
}

made_up seed=1 >before
made_up seed=2 scale=1.02 >rerun
made_up seed=3 scene=4.6 >slower
made_up seed=4 spike=20 >jerky

expect_gate "a rerun passes even a limit of 0" 0 --fail-above 0 before rerun
expect_gate "10% more fails" 1 --fail-above 5% before slower
expect_text "and the pass is named" text 'grew most is "scene"'
expect_gate "but not under a higher limit" 0 --fail-above ' 15 % ' before slower
expect_gate "nor without one" 0 before slower
expect_gate "faster passes" 0 --fail-above 5% slower before
expect_text "and says so" text 'Faster: '
expect_gate "new stutters fail, though the median holds" 1 --fail-above 5% before jerky

jq -c 'select(.frameIndex == 0) | .pid = range(100) | .process = "helper"' before | cat - slower >crowd
expect_gate "the program is found among a hundred others" 1 --fail-above 5% before crowd

made_up seed=5 scale=1.2 >unlucky
expect_gate "a side's quickest run counts" 0 --fail-above 5% before vs unlucky rerun
expect_gate "so a disturbed run hides nothing" 1 --fail-above 5% unlucky before vs slower

{ head -n 100 rerun && tail -n +101 unlucky; } >stepped
expect_gate "a machine that slows down in mid-run" 0 --fail-above 5% before stepped
expect_text "which is said" text 'the noise is larger'

gpuc compare --json before slower >result
expect_json "JSON" result '.[0] | .slower and (.failed | not) and
	[.rows[] | select(.kind == "pass") | .verdict] == ["higher", "same", "same"]'

made_up frames=5 >short
expect_gate "too few frames are no pass" 2 --fail-above 5% before short
expect_gate "nor is a missing file" 2 --fail-above 5% before missing
expect_refusal "three files" 'BEFORE... vs AFTER' gpuc compare before rerun slower
for limit in five 2,5% -1% nan 0.05; do
	expect_refusal "a limit of $limit" 'takes a percentage' gpuc compare --fail-above "$limit" before rerun
done
