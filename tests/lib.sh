# shellcheck shell=bash
# Sourced by every shell test. Each runs in a folder of its own, with its own socket and buses, and
# leaves no process behind.
set -euo pipefail

scratch=$(mktemp -d)
chmod 755 "$scratch"
cd "$scratch"

export GPUC_SOCKET=$scratch/socket XDG_RUNTIME_DIR=$scratch XDG_CACHE_HOME=$scratch/cache
export DBUS_SYSTEM_BUS_ADDRESS=unix:path=$scratch/bus DBUS_SESSION_BUS_ADDRESS=unix:path=$scratch/bus
export LC_ALL=C.UTF-8
unset DISPLAY WAYLAND_DISPLAY GPUC_ENABLE GPUC_DISABLE GPUC_TAG NOTIFY_SOCKET

# Tests expect lavapipe's results, whatever GPU the machine has.
lavapipe=/usr/share/vulkan/icd.d/lvp_icd.$(uname -m).json
export VK_DRIVER_FILES=${GPUC_TEST_DRIVER:-$lavapipe}

# A sanitizer's report fails the test, also when it comes from a process in the background.
mkdir -m 1777 reports
for options in ASAN_OPTIONS UBSAN_OPTIONS TSAN_OPTIONS; do
	export "$options=${!options-}:log_path=$scratch/reports/report"
done
# Beside ASan, GCC's UBSan ignores log_path. So it aborts, and ASan reports that.
ASAN_OPTIONS+=:handle_abort=1 UBSAN_OPTIONS+=:abort_on_error=1

clean_up() {
	local pid reports
	for pid in $(jobs -p); do
		# Only the stopped: a SIGCONT during an exit makes LeakSanitizer wait for ever.
		! grep -qs '^State:.T' "/proc/$pid/status" || kill -CONT "$pid"
		kill "$pid" 2>/dev/null || true
	done
	wait
	reports=$(cat "$scratch"/reports/* 2>/dev/null || true)
	rm -rf "$scratch"
	# A process that is killed while it is checked for leaks leaves a remark, which is no report.
	[[ ! $reports =~ Sanitizer:|runtime\ error: ]] || fail "a sanitizer reported: $reports"
}
trap clean_up EXIT

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

skip() {
	echo "SKIP: $*" >&2
	exit 77
}

need() {
	local program
	for program; do
		command -v "$program" >/dev/null || skip "$program is not installed"
	done
}

need_vulkan() {
	[[ -e $VK_DRIVER_FILES ]] || skip "lavapipe is not installed"
}

# wait_until COMMAND...: retries for a minute, so that a loaded machine only makes tests slow.
wait_until() {
	local deadline=$((SECONDS + 60))
	until "$@"; do
		((SECONDS < deadline)) || fail "timed out waiting for: $*"
		sleep 0.02
	done
}

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() {
	[[ $2 == "$3" ]] || fail "$1: got '$2', expected '$3'"
	echo "ok: $1"
}

# expect_json WHAT FILE FILTER: the jq filter, given the array of the file's values, is true.
expect_json() {
	jq --exit-status --slurp "$3" "$2" >/dev/null ||
		fail "$1: '$3' is false for: $(head -c 2000 "$2")"
	echo "ok: $1"
}

# expect_refusal WHAT PATTERN COMMAND...: it fails, with one line on stderr that matches.
expect_refusal() {
	local what=$1 pattern=$2 said
	shift 2
	! said=$("$@" 2>&1 >/dev/null) || fail "$what: it succeeded"
	[[ $said != *$'\n'* && $said =~ $pattern ]] || fail "$what: it said: $said"
	echo "ok: $what"
}

# start_daemon [OPTION...]: sets $daemon to its pid. It is on no bus unless an option says so.
# shellcheck disable=SC2120
start_daemon() {
	rm -f "$GPUC_SOCKET"
	gpucd --socket "$GPUC_SOCKET" --bus none "$@" &
	# shellcheck disable=SC2034
	daemon=$!
	wait_until test -S "$GPUC_SOCKET"
}

start_display() {
	need Xvfb
	Xvfb -displayfd 3 -screen 0 1280x720x24 -nolisten tcp -noreset 3>display 2>/dev/null &
	wait_until test -s display
	DISPLAY=:$(<display)
	export DISPLAY
}
