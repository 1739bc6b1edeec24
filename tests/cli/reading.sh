#!/bin/bash
# Recordings as they really arrive, files that are none, and outputs that must not do harm.
# shellcheck source=tests/cli/recordings.sh
. "$GPUC_SOURCE/tests/cli/recordings.sh"

made_up frames=20 >good
gpuc export good >expected

expect_same() {
	gpuc export - >got 2>said
	cmp got expected || fail "$1"
	expect_equal "$1" "$(<said)" ""
}
sed 's/$/\r/' good | expect_same "Windows line ends"
{ printf '\xef\xbb\xbf' && cat good; } | expect_same "a byte-order mark"
sed 's/.*/\n  &\t\n/' good | expect_same "spaces and empty lines"
head -c -1 good | expect_same "no last newline"
tail -n +2 good | expect_same "no header"
jq -cS '.future = {a: [1, true]}' good | expect_same "keys in another order, and new ones"

length=$(tail -n 1 good | wc -c)
for ((cut = 2; cut < length; cut += 37)); do
	head -c "-$cut" good | gpuc export - >got 2>said
	head -n -1 expected | cmp - got || fail "cut by $cut bytes"
	grep -q 'warning: .* cut off' said || fail "no warning when cut by $cut bytes"
done
echo "ok: a recording cut off anywhere keeps its whole frames"

for damage in 's/.\{99\}$//' 's/$/ "/' 's/$/{}/' 's/"timeMs":[0-9.]*/"timeMs":"4"/' 's/.*/[]/' \
	's/"cpuFrameTimeMs":[0-9.]*/"cpuFrameTimeMs":"4"/'; do
	sed "5$damage" good | gpuc export - >got 2>said
	sed 5d expected | cmp - got || fail "$damage cost more than its line"
	expect_text "damage by $damage" said 'skipped 1 damaged line, from line 5'
done

sed '1s/"version":1/"version":2/' good >newer
gzip <good >packed
jq . good >pretty
iconv -t UTF-16 good >wide
echo 'fps,frametime' >table
echo '{"name":"a package"}' >other
head -n 1 good >idle
: >empty
head -c 34M /dev/zero >endless
for command in report export heatmap 'compare good'; do
	while read -r file pattern; do
		# shellcheck disable=SC2086
		expect_refusal "$command $file" "$pattern" gpuc $command "$file"
	done <<-END
		newer version 2.*newer gpuc
		packed compressed
		pretty jq -c
		wide UTF-16
		table not a gpuc recording
		other not a gpuc recording
		idle holds no
		empty is empty
		endless longer than 32 MiB
		missing No such file
		. Is a directory
	END
done

cp good copy
ln -s good link
for command in report export heatmap; do
	expect_refusal "$command onto its input" 'recording itself' gpuc "$command" -o link good
	expect_refusal "$command onto another recording" 'is a recording' gpuc "$command" -o copy good
	echo precious >output
	expect_refusal "$command of a bad input" 'newer gpuc' gpuc "$command" -o output newer
	expect_equal "leaves the earlier output" "$(<output)" precious
done
cmp good copy

with_little_room() (
	trap '' XFSZ
	ulimit -f 1
	"$@"
)
expect_refusal "a write that fails" 'cannot write output' with_little_room gpuc report -o output good
expect_refusal "a full device" 'cannot write' gpuc export -o /dev/full good

has_temporary() {
	compgen -G '.gpuc-*' >/dev/null
}
mkfifo pipe
gpuc export -o output pipe &
exec 3>pipe
wait_until has_temporary
kill $!
! wait $! || fail "it outlived the signal"
expect_equal "the earlier output outlasts a failure and a signal" "$(<output)" precious
! has_temporary || fail "a temporary file is left"

made_up frames=2000 >long
gpuc export -f trace long 2>said | head -c 1 >/dev/null || true
expect_equal "a closed pipe is no fault" "$(<said)" ""
