#!/bin/bash
# Holds the exports to the columns of real PresentMon logs, and to the identities that those obey.
# shellcheck source=tests/cli/recordings.sh
. "$GPUC_SOURCE/tests/cli/recordings.sh"

logs=$GPUC_SOURCE/../shared/data/logs
[[ -d $logs ]] || skip "the PresentMon logs are missing"

# Prints how many sums were checked, or the first that is wrong.
check_identities() {
	tr -d '\r' <"$1" | awk -F, '
		function get(name) { return name in column ? $column[name] : "NA" }
		function ms(ticks) { return ticks == "NA" ? ticks : ticks / 10000 }
		function sum(what, a, b, total) {
			if (a == "NA" || b == "NA" || total == "NA" || a == "") return
			if ((a + b - total) ^ 2 > 0.0003 ^ 2 || b < 0) { count = what " in line " NR; exit }
			count++
		}
		NR == 1 {
			for (i = 1; i <= NF; i++) { sub(/^Ms/, "", $i); sub("BetweenAppStart", "FrameTime", $i); column[$i] = i }
			next
		}
		{
			sum("CPU", get("CPUBusy"), get("CPUWait"), get("FrameTime"))
			sum("GPU", get("GPUBusy"), get("GPUWait"), get("GPUTime"))
			sum("present", ms(get("CPUStartQPC")), get("CPUBusy"), ms(get("TimeInQPC")))
			chain = $2 " " $3
			sum("start", start[chain], took[chain], ms(get("CPUStartQPC")))
			sum("between", present[chain], get("BetweenPresents"), ms(get("TimeInQPC")))
			start[chain] = ms(get("CPUStartQPC")); took[chain] = get("FrameTime")
			present[chain] = ms(get("TimeInQPC"))
		}
		END { print count }'
}

made_up frames=50 spike=20 | jq -c 'if .frameIndex == 30 then .frameBeginTime -= 2 else . end' >good
while read -r format log sums; do
	gpuc export --format "$format" good >table
	expect_equal "$format: columns" "$(head -n 1 table)" "$(head -n 1 "$logs/$log" | tr -d '\r')"
	expect_equal "$format: full rows" "$(awk -F, '{ print NF }' table | uniq -c | awk '{ print $1 }')" 51
	[[ $(check_identities "$logs/$log") =~ ^[0-9]{3}$ ]] || fail "$log: $(check_identities "$logs/$log")"
	expect_equal "$format: identities" "$(check_identities table)" "$sums"
done <<END
presentmon presentmon-default.csv 247
presentmon-v2 presentmon-v2.csv 148
END
