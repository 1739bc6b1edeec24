#!/bin/bash
# gpuc run: every frame is recorded, and the program behaves as it would alone.
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
need_vulkan
need jq
marks=$GPUC_BUILD/client/examples/marks

status_of() {
	"$@" >/dev/null 2>&1 && echo 0 || echo $?
}

has_frames() {
	grep -qs '"type":"frame"' "$1"
}

expect_refusal "a missing daemon" "not running at $GPUC_SOCKET" gpuc run -- touch ran
start_daemon
expect_refusal "an unknown counter" "pipeline.vertices" gpuc run -c pipeline.vertixes -- touch ran
expect_refusal "an unwritable file" "cannot write no/file: No such" gpuc run -o no/file touch ran
[[ ! -e ran ]] || fail "the program ran after a refusal"
expect_equal "the status of a refusal" "$(status_of gpuc run -o no/file true)" 125

echo earlier >kept
expect_refusal "a missing program" "cannot run ./nothing" gpuc run -o kept ./nothing
expect_equal "an earlier recording survives that" "$(<kept)" earlier
expect_equal "the status of a missing program" "$(status_of gpuc run -o new ./nothing)" 127
[[ ! -e new ]] || fail "an empty recording was left"
expect_equal "the status of a file that cannot run" "$(status_of gpuc run ./kept)" 126
expect_equal "the program's status" "$(status_of gpuc run sh -c 'exit 7')" 7
expect_equal "the program's signal" "$(status_of gpuc run sh -c 'kill -SEGV $$')" 139
expect_refusal "a program without Vulkan" "no frames: either false gave Vulkan no work" gpuc run false

expect_equal "input and output pass through" "$(echo in | gpuc run cat 2>/dev/null)" in
inherited='grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd'
expect_equal "signals and descriptors are inherited as they were" \
	"$(trap '' HUP && gpuc run -o out sh -c "$inherited" 2>/dev/null)" \
	"$(trap '' HUP && sh -c "$inherited")"

# Another program runs meanwhile, and must stay out of the recording.
"$marks" 1000000 &
stranger=$!
seq 100000 >marks.jsonl
# shellcheck disable=SC2016
gpuc run -o marks.jsonl -- sh -c '"$0" 20; "$0" 5' "$marks" $'\e"\xff' 2>summary
kill $stranger
expect_json "the header" marks.jsonl '.[0] | .type == "header" and .format == "gpuc" and
	.version == 1 and .command[0] == "sh" and .command[4] == "?\"?" and (.devices | length > 0)'
expect_json "every frame of both children" marks.jsonl \
	'.[1:] | map(.frameIndex) == [range(20), range(5)] and all(.timeMs == null)'
expect_equal "a summary for each" "$(grep -oE '[0-9]+ frames' summary | xargs)" "20 frames 5 frames"

expect_equal "a full disk is a failure" "$(status_of gpuc run -o /dev/full "$marks" 3)" 125

gpuc run -o ended.jsonl "$marks" 1000000 2>summary &
wait_until has_frames ended.jsonl
kill -TERM $!
wait $! && status=0 || status=$?
expect_equal "a signal reaches the program" "$status" 143
expect_json "and leaves a whole recording" ended.jsonl \
	".[1:] | map(.frameIndex) == [range($(grep -oP '\d+(?= frames?\b)' summary))]"

# Job control gives it a process group of its own, which is what Ctrl-C signals.
set -m
gpuc run -o interrupted.jsonl /usr/bin/env --default-signal=INT "$marks" 1000000 2>summary &
set +m
wait_until has_frames interrupted.jsonl
kill -INT -- -$!
wait $! && status=0 || status=$?
expect_equal "Ctrl-C ends both" "$status" 130
expect_json "and leaves a whole recording" interrupted.jsonl '.[-1].frameIndex == length - 2'

gpuc run -o both.jsonl "$GPUC_BUILD/tests/client/vulkan-marks" 2>/dev/null
expect_json "marks under the layer give each frame once, with its GPU time" both.jsonl '.[1:] |
	map(.frameIndex) == [range(5)] and all(.delimiter == "mark" and .viewMethod == "marks" and
		.renderedViewCount == 2 and .uiViewCount == 1 and .timeStatus == "ok")'

need workload
gpuc run -c pipeline.vertices -o vulkan.jsonl workload --frames 12 --labels 2>summary
expect_json "a Vulkan program's frames, with ranges" vulkan.jsonl '.[0].counters[0].combine == "sum"
	and (.[1:] | length == 12 and all(.timeMs > 0 and .values["pipeline.vertices"].value == 3
		and .ranges[0].label == "Main view"))'
grep -E '^GPU( +[0-9.]+ ms){4}$' summary || fail "the summary has no GPU times: $(<summary)"
grep -E '^pipeline.vertices +3 +3 +36 +100.0%$' summary || fail "no counter in: $(<summary)"

gpuc run --no-ranges -o plain.jsonl workload --frames 2 --labels 2>/dev/null
expect_json "--no-ranges" plain.jsonl 'length == 3 and all(has("ranges") | not)'

gpuc run workload --devices 2 --frames 4 2>summary
expect_equal "a summary for each VkDevice" "$(grep -oE 'context 1|[0-9]+ frames' summary | sort | xargs)" \
	"4 frames 4 frames context 1"
