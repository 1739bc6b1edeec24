#!/bin/bash
# gpuc metrics: names, units, what is left out, and a restart of the daemon.
# shellcheck source=tests/client/machine.sh
. "$GPUC_SOURCE/tests/client/machine.sh"
need curl
need_command metrics

# serves LINE...: one scrape has them all.
serves() {
	local line
	get "http://$address/metrics" >page
	for line; do
		grep -qxF "$line" page || return
	done
}

start_daemon --sysroot root
expect_refusal "a bad port" "up to 65535" gpuc metrics --listen 127.0.0.1:70000
expect_refusal "an unknown counter" "gpu.power" gpuc metrics --listen 0 -c gpu.pwer
"$GPUC_BUILD/client/examples/marks" 1000000 &
program=$!
start_exporter
expect_refusal "a port in use" "already in use" gpuc metrics --listen "$address"

gpu='device="pci-0000:00:00.0"'
sensors=("gpuc_up 1" "gpuc_gpu_busy_ratio{$gpu} 0.37" "gpuc_gpu_power_watts{$gpu} 41.045"
	"gpuc_gpu_temperature_celsius{$gpu} 54" "gpuc_memory_used_bytes{$gpu} 1073741824")
wait_until serves "${sensors[@]}" \
	'gpuc_unmeasured{device="pci-0000:01:00.0",counter="gpu.busy",status="asleep"} 1'
expect_equal "a sleeping GPU has no number" "$(grep -c ^gpuc_gpu_busy page)" 1
expect_equal "nothing tells what users run" "$(grep -cE 'frame|cgroup|marks' page)" 0
expect_equal "another path" "$(get -o /dev/null -w '%{http_code}' "http://$address/x")" 404
expect_equal "another method" "$(get -o /dev/null -w '%{http_code}' -d x "http://$address/metrics")" 405

kill -STOP "$daemon"
has_no_power() {
	serves "gpuc_up 1" && ! grep -q watts page
}
wait_until has_no_power
echo "ok: a stalled daemon's values are dropped"
kill -KILL "$daemon"
wait "$daemon" 2>/dev/null || true
wait_until serves "gpuc_up 0"

# The next daemon takes the connection, but does not answer. A scrape must not wait for it.
kill -STOP "$exporter"
start_daemon --sysroot root
kill -STOP "$daemon"
kill -CONT "$exporter"
expect_equal "a mute daemon" "$(get --max-time 25 "http://$address/metrics" | grep ^gpuc_up)" "gpuc_up 0"
kill -CONT "$daemon"
wait_until serves "${sensors[@]}"
kill "$exporter" $program
wait $program || true
wait "$exporter"

# The program starts after the first sample, so that each of its frames is in one.
start_exporter --frames --cgroups -c gpu.busy,frame.count --period 1s
wait_until serves "gpuc_gpu_busy_ratio{$gpu} 0.37"
"$GPUC_BUILD/client/examples/marks" 1000000 &
program=$!
wait_until serves "gpuc_frame_interval_seconds_bucket{$gpu,process=\"marks\",le=\"0.001\"} 0" \
	"gpuc_cgroup_memory_resident_bytes{$gpu,"'cgroup="/pods/x\"y\\z"} 45633536'

# Stopped, it is still measured, and the total settles. Its first frame has no interval.
kill -STOP $program
total_agrees() {
	serves "# TYPE gpuc_frame_count_total counter" &&
		awk '/^gpuc_frame_interval_seconds_count/ { intervals = $2 }
			/^gpuc_frame_count_total/ { frames = $2 } END { exit frames != intervals + 1 }' page
}
wait_until total_agrees
expect_equal "GPU time that was not measured has no histogram" "$(grep -c frame_gpu page)" 0

get -H 'Accept: application/openmetrics-text;version=1.0.0' "http://$address/metrics" >open
expect_equal "OpenMetrics" "$(grep -E '^# (EOF|UNIT gpuc_gpu|TYPE gpuc_frame_count)' open | sort | xargs)" \
	"# EOF # TYPE gpuc_frame_count counter # UNIT gpuc_gpu_busy_ratio ratio"
