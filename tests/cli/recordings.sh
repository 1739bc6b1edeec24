# shellcheck shell=bash
# Sourced by the tests of the commands that read recordings.

# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
need jq

# made_up [NAME=VALUE...]: see recording.awk.
made_up() {
	local setting settings=()
	for setting; do
		settings+=(-v "$setting")
	done
	awk "${settings[@]}" -f "$GPUC_SOURCE/tests/cli/recording.awk"
}

# grid FRAME PASS COUNTER UNIT HOT: 6x4 regions at 256, and the bottom right one at HOT.
grid() {
	jq -cn --argjson frame "$1" --arg pass "$2" --arg name "$3" --arg unit "$4" --argjson hot "$5" \
		'{type: "regions", pid: 4196, frameIndex: $frame, pass: $pass, width: 360, height: 240,
		  regionWidth: 64, regionHeight: 64, columns: 6, rows: 4,
		  counters: {($name): {unit: $unit, values: ([range(23) | 256] + [$hot])}}}'
}

# expect_report WHAT RECORDING FILTER: the filter is true of the report on its first program.
expect_report() {
	gpuc report --json "$2" >report.json
	expect_json "$1" report.json "def near(\$x): (. - \$x | fabs) < 0.001; .[0].programs[0] | $3"
}

# expect_text WHAT FILE TEXT
expect_text() {
	grep -qF -- "$3" "$2" || fail "$1: no '$3' in: $(head -c 3000 "$2")"
	echo "ok: $1"
}
