#!/bin/bash
# Times the commands that read recordings: tests/env bench/recordings.sh [FRAMES]
#
# Each frame has three passes and a counter. Times are CPU seconds, user and system. The floor is
# wc -l, which only finds the lines; the peer is jq, which only takes one number from each. The long
# run reads the same file ten times over through a pipe.
set -euo pipefail
# shellcheck source=bench/lib.sh
. "$GPUC_SOURCE/bench/lib.sh"

frames=${1:-1000000}
scratch=$(mktemp -d -p "${TMPDIR:-/var/tmp}")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
awk -v frames="$frames" -v spike=1000 -f "$GPUC_SOURCE/tests/cli/recording.awk" >recording

# Prints the seconds and megabytes that a command took.
measure() {
	command time -o usage -f '%U %S %M' "$@" >/dev/null
	awk '{ printf "%.2f %.0f\n", $1 + $2, $3 / 1000 }' usage
}

repeat() {
	for ((i = 0; i < $1; i++)); do
		cat recording
	done
}

read -r floor _ < <(repeat 1 | measure wc -l)
read -r peer _ < <(repeat 1 | measure jq .timeMs)
echo "$frames frames, $(($(wc -c <recording) / 1000000)) MB. wc -l: $floor s. jq: $peer s."

layout='%-24s %8s %5s %9s %10s %12s %7s\n'
# shellcheck disable=SC2059
row() { printf "$layout" "$@"; }
row COMMAND SECONDS MB 'OVER wc' 'jq OVER IT' '10x SECONDS' '10x MB'
for command in report 'report -o page.html' 'export -f csv' 'export -f presentmon' 'export -f trace'; do
	read -ra words <<<"$command"
	read -r seconds memory < <(repeat 1 | measure gpuc "${words[@]}" -)
	read -r long_seconds long_memory < <(repeat 10 | measure gpuc "${words[@]}" -)
	row "$command" "$seconds" "$memory" "$(ratio "$seconds" "$floor")" "$(ratio "$peer" "$seconds")" \
		"$long_seconds" "$long_memory"
done
echo "The page of the long run: $(($(wc -c <page.html) / 1000)) kB."
