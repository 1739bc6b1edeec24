# shellcheck shell=bash
# tests/with-model itself: statuses, signals, nesting, and what it shows of the GPU.
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
need_vulkan
need jq

scenario=$GPUC_BUILD/tests/models/scenario
need "$scenario"

status_of() {
	"$@" >&2 && echo 0 || echo $?
}

clock_is() {
	[[ $(with-model --state | jq -r .clockMode) == "$1" ]]
}

expect_refusal "an unknown model" "no model 'navi'; choose from navi21" with-model navi true
expect_refusal "another model's variant" "no variant 'short'" with-model radv:busy,short true
expect_equal "the command's status" "$(status_of with-model radv sh -c 'exit 3')" 3
expect_equal "its streams" "$(echo hello | with-model radv cat)" hello
expect_equal "it needs no tests/env" \
	"$(/usr/bin/env -i "$GPUC_BUILD/tests/with-model" navi21 printenv GPUC_BUILD)" "$GPUC_BUILD"

with-model radv bash -c 'trap "exit 7" TERM; touch ready; while sleep 0.02; do :; done' &
wait_until test -e ready
kill $!
wait $! || expect_equal "a signal reaches the command" $? 7

expect_refusal "a child's broken rule, even in a nested use" "scenario .* broke rule 12411: " \
	with-model radv bash -c 'with-model navi31 "$@" 2>/dev/null; true' - \
	"$scenario" ends_a_closed_session

mkfifo hold
exec 3<>hold
with-model navi31 "$scenario" holds_the_clock <hold 3>&- &
wait_until clock_is profiling
owner=$(with-model --state | jq .clockOwner)
expect_equal "the clock's owner" "$(tr '\0' ' ' <"/proc/$owner/cmdline" | cut -d' ' -f2)" holds_the_clock
expect_equal "uses with one socket share the GPU" \
	"$(status_of with-model radv "$scenario" is_refused_the_lock)" 0
expect_equal "other uses do not" \
	"$(GPUC_SOCKET='' status_of with-model radv "$scenario" counts_in_one_pass)" 0
kill -KILL "$owner"
wait $! || true
clock_is default || fail "the clock mode outlived its owner"

with-model --set busy
expect_equal "a variant set meanwhile" "$(status_of with-model radv "$scenario" is_refused_the_lock)" 0
with-model --set
expect_equal "and cleared" "$(status_of with-model radv "$scenario" counts_in_one_pass)" 0
