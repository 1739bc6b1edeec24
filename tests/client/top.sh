#!/bin/bash
# gpuc top, in a real terminal of many sizes.
# shellcheck source=tests/client/machine.sh
. "$GPUC_SOURCE/tests/client/machine.sh"
need tmux
need_command top

terminal() {
	tmux -u -S "$scratch/tmux" -f /dev/null "$@"
}
trap 'terminal kill-server 2>/dev/null || true; clean_up' EXIT

# displays PATTERN...
displays() {
	local pattern
	terminal capture-pane -p >screen
	for pattern; do
		grep -qE -- "$pattern" screen || return
	done
}

start_daemon --sysroot root
expect_refusal "without a terminal" "needs a terminal" gpuc top
"$GPUC_BUILD/client/examples/marks" 1000000 &

# shellcheck disable=SC2016
terminal new-session -d -x 120 -y 40 sh -c \
	'gpuc top -p 100ms; echo $? >status; LC_ALL=C NO_COLOR=1 gpuc top -p 100ms; echo $? >status2'
wait_until displays 'Busy 37.0% +Mem 1.00 GiB / 8.00 GiB +Power 41.0 W +Temp 54.0 °C' '^  asleep' \
	'0 to 100.0% ╮' '█' '800 .* 43.5 MiB .* a"b\?\[2J' '^>.* ms  marks' 'CPU time'
terminal send-keys Down
wait_until displays '^> +800 '
terminal send-keys s
wait_until displays 'sort: memory' '^> +800 '

for size in 1x1 2x30 200x2 9x5 30x9 300x90 80x24; do
	terminal resize-window -x "${size%x*}" -y "${size#*x}"
done
terminal resize-window -x 44 -y 6
wait_until displays 'Busy 37.0%' 'PID +BUSY +FPS  PROCESS'
terminal resize-window -x 60 -y 11
wait_until displays 'Busy ━{5}─{8} '
terminal resize-window -x 100 -y 30
pci_card 7 i915 8086:56A5 ../gt/gt0/throttle_reason_{status=1,pl1=0,thermal=1}

kill -KILL "$daemon"
wait "$daemon" 2>/dev/null || true
wait_until displays 'Waiting for gpucd'
! grep 41.0 screen || fail "it shows the last values of a daemon that has gone"
start_daemon --sysroot root
wait_until displays 'Power 41.0 W' 'throttled by heat'

terminal send-keys q
wait_until test -s status
expect_equal "q quits" "$(<status)" 0

wait_until displays 'Temp 54.0 +C' '#'
expect_equal "ASCII without colour" "$(terminal capture-pane -ep | grep -cP '[^\x00-\x7f]|\[3[1-7]m')" 0

# A hang-up comes with a SIGCONT, which during the exit makes LeakSanitizer spin for ever.
terminal send-keys q
wait_until test -s status2
