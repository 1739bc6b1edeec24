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
