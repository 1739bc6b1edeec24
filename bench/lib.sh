# shellcheck shell=bash
# What the benchmark scripts share. Source it after tests/lib.sh.

# calculate FORMAT EXPRESSIONS: printf, with awk's arithmetic.
calculate() {
	awk "BEGIN { printf \"$1\\n\", $2 }"
}

ratio() {
	calculate %.2f "$1 / $2"
}

# cpu_ns PID...: of all their threads.
cpu_ns() {
	local pid files=()
	for pid; do files+=(/proc/"$pid"/task/*/schedstat); done
	awk '{ sum += $1 } END { printf "%.0f\n", sum }' "${files[@]}"
}

# status_of PID FIELD: such as VmRSS, in KiB.
status_of() {
	awk "/^$2:/ { print \$2 }" "/proc/$1/status"
}

# time_commands WHAT COMMAND...: medians, from start to exit. Ratios are to the first, which is WHAT.
time_commands() {
	local what=$1 rounds=41 round i start words median first=
	shift
	rm -f ./*.times
	for ((round = 0; round < rounds; round++)); do
		for ((i = 1; i <= $#; i++)); do
			read -ra words <<<"${!i}"
			start=${EPOCHREALTIME/./}
			"${words[@]}" >/dev/null 2>errors || fail "${!i}: $(<errors)"
			echo $((${EPOCHREALTIME/./} - start)) >>"$i.times"
		done
	done
	for ((i = 1; i <= $#; i++)); do
		median=$(sort -n "$i.times" | sed -n "$((rounds / 2 + 1))p")
		: "${first:=$median}"
		printf '  %-28.28s %s\n' "${!i}" \
			"$(calculate "%8.3f ms %6.2f of $what" "$median / 1000, $median / $first")"
	done
}

# sample_beside COUNTERS: keeps their source running. Sets $sampler.
sample_beside() {
	rm -f beside
	gpuc sample --json --period 100ms -c "$1" >beside &
	# shellcheck disable=SC2034
	sampler=$!
	wait_until test -s beside
}

# Under "${counting[@]}", glibc counts a program's allocations, and reports on stderr at its exit.
# shellcheck disable=SC2034
counting=(/usr/bin/env LD_PRELOAD=libmemusage.so)

# allocations_in FILE: adds up such reports.
allocations_in() {
	sed 's/\x1b[^m]*m//g' "$1" | awk '$1 ~ /^(m|re|c)alloc[|]/ { sum += $2 } END { print sum }'
}

# A program that uses libgpuc is a slow script in the build tree, so take the real one.
PATH=$GPUC_BUILD/cli/.libs:$GPUC_BUILD/bench/.libs:$GPUC_BUILD/bench:$PATH
export LD_LIBRARY_PATH=$GPUC_BUILD/client/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
