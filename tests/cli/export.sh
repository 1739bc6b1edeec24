#!/bin/bash
# shellcheck source=tests/cli/recordings.sh
. "$GPUC_SOURCE/tests/cli/recordings.sh"

made_up frames=50 >good
gpuc export --format csv good >table
expect_equal "a row a frame" "$(wc -l <table)" 51
expect_equal "the aggregate's names" "$(head -n 1 table | cut -d, -f4-8)" \
	frameIndex,frameBeginTime,timeMs,renderedViewCount,uiViewCount
expect_equal "every digit" "$(tail -n +2 table | cut -d, -f5,6 | sed 's/.*/[&]/' | jq -c .)" \
	"$(jq -c 'select(.type == "frame") | [.frameBeginTime, .timeMs]' good)"
expect_equal "an unmeasured value is empty" "$(sed -n 3p table | cut -d, -f19-)" ,bytes,not_scheduled,0

jq -c 'if .frameIndex == 48 then .values.late = {value: -1.5e-9, unit: "volts"} else . end' good |
	gpuc export - >table
expect_equal "a late counter widens every row" "$(awk -F, '{ print NF }' table | sort -u)" 26
expect_equal "and has its value" "$(cut -d, -f23 table | tr -d '\n')" late-1.5e-09

echo '{"type":"sample","device":"a","timeNs":81250000000,"durationNs":5,"values":{"gpu.power":{"value":41.045,"unit":"watts"}}}' >samples
expect_equal "samples" "$(gpuc export samples | tail -n 1)" a,81250000000,5,41.045,watts,ok,1

# Prints the slices that cross another on their track, which Perfetto would drop.
# shellcheck disable=SC2016
crossing='[.[0].traceEvents | map(select(.ph == "X") | .a = (.ts * 1000 | round)
	| .b = .a + (.dur * 1000 | round)) | group_by(.tid)[] | .[] as $x | .[]
	| select($x.a < .a and .a < $x.b and $x.b < .b)]'
jq -c 'if .type == "frame" then .gpuEndTime += 9 | .ranges[0].timeMs += 1 else . end' good |
	cat - samples | gpuc export -o trace.json -
expect_json "overlapping work goes on other tracks" trace.json "$crossing == []"
expect_json "the trace has every slice and measured value" trace.json '.[0].traceEvents |
	(map(select(.ph == "X")) | length) == 250 and (map(select(.ph == "C")) | length) == 26 and
	any(.name == "gpu.power (watts)" and .args.value == 41.045) and
	any(.name == "frame 0" and .ts == 81250100)'

jq -c '., (select(.type == "frame") | .context = 1)' good >twins
expect_equal "contexts have a column" "$(gpuc export twins | cut -d, -f18 | sort -u | xargs)" "0 1 context"
expect_equal "and are PresentMon's swap chains" \
	"$(gpuc export -f presentmon-v2 twins | awk -F, 'NR > 1 && $11 != "NA" { print $3 }' | sort | uniq -c | xargs)" \
	"49 0x0 49 0x1"
gpuc export -o trace.json twins
expect_json "and have their own counter tracks" trace.json \
	'.[0].traceEvents | map(select(.ph == "C")) | group_by(.id) | map(length) == [25, 25]'
gpuc report --json twins >report.json
expect_json "and their own reports" report.json '.[0].programs | map([.context, .frames]) == [[0, 50], [1, 50]]'

sed 's/"game"/"=1+\\"a\\",\\n\\u001b[2J\xff é"/; s/"scene"/"\\u001b]0;\\\\\xc0"/' good >odd
cell="\"'=1+\"\"a\"\", ?[2J? é\","
for format in csv presentmon; do
	LC_ALL=de_DE.UTF-8 gpuc export -f "$format" odd >table
	expect_equal "text stays text in $format" "$(grep -cF "$cell" table)" 50
done
for command in 'export -f trace' 'report --json' 'compare --json odd' report 'compare odd'; do
	# shellcheck disable=SC2086
	gpuc $command odd >output
	iconv -f UTF-8 -t UTF-8 output >/dev/null
	! grep -q $'\e' output || fail "$command passed on a control character"
	[[ $command != *json* && $command != *trace ]] || jq . output >/dev/null
	expect_text "text stays text in $command" output "?]0;\\"
done
