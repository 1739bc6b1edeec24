# shellcheck shell=bash
# Compares ways to run tests/programs/workload. All are alive at once and take short turns, so that
# what else the machine does falls on each alike. A process has a speed of its own, from where its
# memory lies, so each round starts new ones. A figure is the mean over the rounds of the median
# over the turns, with its 95% confidence interval.
#
# The driver is lavapipe, or the one that GPUC_TEST_DRIVER names. SCALE (1) multiplies the time.
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
# shellcheck source=bench/lib.sh
. "$GPUC_SOURCE/bench/lib.sh"
need_vulkan
need workload
start_daemon

# A floor does itself what the layer would add: it writes two timestamps and reads them, or with
# ranges four, and with stats a statistics query too. `unread` only writes the two, and layer-thread.c's
# `signalled` adds the timeline semaphore by which the layer learns of their end.
run_none() { "$@"; }
run_idle() { GPUC_ENABLE=1 "$@"; }
run_floor() { "$@" --self-time around; }
run_unread() { run_floor "$@" --unread; }
run_floor_ranges() { run_floor "$@" --time-passes; }
run_floor_stats() { run_floor_ranges "$@" --own-statistics; }
run_recording() { gpuc run --no-ranges -o "$name.recording" -- "$@" 2>/dev/null; }
run_ranges() { gpuc run -o "$name.recording" -- "$@" 2>/dev/null; }
run_stats() { gpuc run -c 'pipeline.*' -o "$name.recording" -- "$@" 2>/dev/null; }
run_overlay() {
	VK_INSTANCE_LAYERS=VK_LAYER_MESA_overlay VK_LAYER_MESA_OVERLAY_CONFIG=no_display=1,gpu_timing=1 "$@"
}

# Notes what contender $name printed before it reached its next gate.
await_gate() {
	local cost
	{ read -r cost && read -r _; } <&"${outputs[$name]}" ||
		fail "the contender '$name' has ended"
	echo "$round $turn $name $cost" >>costs
}

# The first turn only warms up.
run_round() {
	local -A inputs outputs
	local name turn=0 fd pids=()
	for name in "${names[@]}"; do
		"run_$name" workload --cost --frames 0 "$@" <"$name.in" >"$name.out" &
		pids+=($!)
	done
	for name in "${names[@]}"; do
		exec {fd}>"$name.in" && inputs[$name]=$fd
		exec {fd}<"$name.out" && outputs[$name]=$fd
		((turns)) || await_gate # start-ups are timed one by one
	done
	for name in "${names[@]}"; do
		((!turns)) || await_gate
	done
	for ((turn = 0; turns && turn <= turns; turn++)); do
		for name in $(shuf -e "${names[@]}"); do
			echo >&"${inputs[$name]}"
			await_gate
		done
	done
	for fd in "${inputs[@]}" "${outputs[@]}"; do
		exec {fd}>&-
	done
	wait "${pids[@]}"
}

# compare TITLE "CONTENDER..." SECONDS TURNS FRAMES [OPTION...]
# Each round has TURNS turns of FRAMES frames. With no turns, it times start-up.
compare() {
	local title=$1 deadline=$((SECONDS + $3 * ${SCALE:-1})) turns=$4 round name
	read -ra names <<<"$2"
	rm -f costs ./*.in ./*.out
	for name in "${names[@]}"; do
		mkfifo "$name.in" "$name.out"
	done
	for ((round = 0; round < 3 || SECONDS < deadline; round++)); do
		((turns)) || mapfile -t names < <(shuf -e "${names[@]}")
		run_round --gate "$5" "${@:6}"
	done
	printf '\n%s (%d rounds)\n' "$title" $round
}

# figure KEY DIGITS EXPRESSION: the expression is in awk, and its variables are the contenders.
figure() {
	local name variables=
	for name in "${names[@]}"; do
		variables+="$name = cost[\"$name\"]; "
	done
	awk -v key="$1" -v digits="$2" -v count=${#names[@]} '
		function end_round(    i, j, value) {
			for (i = 2; i <= n; i++)
				for (j = i; j > 1 && values[j - 1] > values[j]; j--) {
					value = values[j]; values[j] = values[j - 1]; values[j - 1] = value
				}
			value = (values[int((n + 1) / 2)] + values[int(n / 2) + 1]) / 2
			rounds++; sum += value; squares += value ^ 2; n = 0
		}
		n && $1 != round { end_round() }
		$2 > 0 || key == "start" {
			round = $1
			for (i = 4; i < NF; i += 2)
				if ($i == key) {
					cost[$3] = $(i + 1)
					if (++seen % count == 0) { '"$variables values[++n] = $3"' }
				}
		}
		END {
			end_round()
			student = 1.96 + 2.4 / (rounds - 1) + 4.5 / (rounds - 1) ^ 2
			variance = (squares - sum ^ 2 / rounds) / (rounds - 1)
			printf "%." digits "f +- %." digits "f", sum / rounds,
				student * sqrt(variance > 0 ? variance / rounds : 0)
		}' costs
}

# print_table KEY...: the first contender's cost in us a frame, and what each other adds to it.
print_table() {
	local name key base=
	printf '  %-14s' us
	printf ' %17s' "$@"
	for name in "${names[@]}"; do
		printf '\n  %-14s' "${base:++ }$name"
		for key; do
			printf ' %17s' "$(figure "$key" 2 "$name - ${base:-0}")"
		done
		base=${names[0]}
	done
	echo
}

# print_ratio KEY EXPRESSION
print_ratio() {
	echo "  $1: $2 = $(figure "$1" 3 "$2")"
}
