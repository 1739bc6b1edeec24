#!/bin/bash
# A real Prometheus scrapes three daemons, and answers the dashboard's queries across them.
# shellcheck source=tests/client/machine.sh
. "$GPUC_SOURCE/tests/client/machine.sh"
need curl prometheus promtool ss workload
need_vulkan
need_command metrics

put "$drm/card0/device/hwmon/hwmon0" freq1_input=2000000000 freq1_label=sclk
targets=()
for machine in 1 2 3; do
	GPUC_SOCKET=$scratch/socket$machine
	start_daemon --sysroot root
	start_exporter --frames --cgroups
	targets+=("\"$address\"")
done
GPUC_ENABLE=1 workload --frames 0 --sleep-ms 50 &

has_everything() {
	get "http://$address/metrics" >page
	grep -q ^gpuc_frame_gpu page && grep -q ^gpuc_cgroup page && grep -q ^gpuc_gpu_power page
}
wait_until has_everything
expect_equal "promtool finds nothing" "$(promtool check metrics <page 2>&1)" ""

sed -e "s/\"127.0.0.1:9487\"/$(IFS=, && echo "${targets[*]}")/" -e s/15s/1s/ \
	"$GPUC_SOURCE/cli/metrics/prometheus.yml" >prometheus.yml
prometheus --config.file prometheus.yml --storage.tsdb.path data \
	--web.listen-address 127.0.0.1:0 2>prometheus.log &
server=$!

find_server() {
	api=$(ss -Hltnp | awk "/pid=$server,/ { print \$4 }") && [[ -n $api ]]
}
wait_until find_server

# answers QUERY FILTER
answers() {
	get --data-urlencode "query=$1" "http://$api/api/v1/query" | jq -e ".data.result | $2" &>/dev/null
}
wait_until answers 'sum(gpuc_gpu_power_watts)' '.[0].value[1] | tonumber * 1000 | round == 123135'
echo "ok: three machines draw 123.135 W"

# shellcheck disable=SC2016
while read -r query; do
	wait_until answers "$query" 'length > 0'
	echo "ok: $query"
done < <(jq -r '.panels[].targets[].expr' "$GPUC_SOURCE/cli/metrics/grafana-dashboard.json" |
	sed -e 's/$instance/.*/' -e 's/$__rate_interval/1m/')
