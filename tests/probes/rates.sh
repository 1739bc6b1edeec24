# Power, load and throttling from running totals. A pipe hands the probe one total at each read, so
# no test depends on when a read comes.
# shellcheck shell=bash source=tests/probes/fixtures.sh
source "$GPUC_SOURCE/tests/probes/fixtures.sh"

# count_up FILE START GAIN-A-MICROSECOND [FORMAT]: each read finds the total as of that moment.
# shellcheck disable=SC2094
count_up() {
	local text start=${EPOCHREALTIME/./}
	rm -f "$1"
	mkfifo "$1"
	while :; do
		{
			mkfifo "$1.next" && mv "$1.next" "$1"
			# shellcheck disable=SC2059
			printf -v text "${4:-%s}" $(($2 + (${EPOCHREALTIME/./} - start) * $3))
			cat <<<"$text" || true # in one write, as the probe reads once
		} >"$1"
	done &
}

hw=hwmon/hwmon2
pci_card 0 xe 8086:E20B $hw/energy1_input=0 $hw/energy1_label=card $hw/energy2_input=1 $hw/energy2_label=pkg \
	$hw/power1_crit=380000000 tile0/gt0/freq0/act_freq=400 tile0/gt0/gtidle/idle_residency_ms=1
pci_card 1 xe 8086:E20B $hw/energy1_input=11031745544 $hw/power1_crit=380000000
pci_card 2 amdgpu 1002:150E
platform_card 3 v3d 1002000000.v3d gpu_stats=
residencies=({228,232,236,240,244,248,252}:4=7)
metrics $drm/card2/device/gpu_metrics 264 3 0 "${residencies[@]}"

count_up $drm/card0/device/$hw/energy2_input 29523753173 50
count_up $drm/card0/device/tile0/gt0/gtidle/idle_residency_ms 848095 '3 / 4000'
count_up $drm/card3/device/gpu_stats 5 400 'queue\ttimestamp\tjobs\truntime\nbin\t1\t1\t1\nrender\t1\t1\t%s'
start_daemon --sysroot root

# shellcheck disable=SC2016
near='def near($x): type == "number" and (. - $x | fabs) < $x / 10;'
expect_sample "power from the package, where the card's energy stays 0" 0 gpu.power "$near .[] | near(50)"
expect_sample "energy" 0 gpu.energy "$near .[] | near(5)"
expect_sample "load from idle time" 0 gpu.busy "$near .[] | near(25)"
expect_sample "load from V3D's runtime" 3 gpu.busy "$near .[] | near(40)"

gpuc sample --device 0 -c gpu.power --period 1ms --count 2 --json >granted.json 2>said
expect_json "1 ms from a 100 ms source is not pretended" granted.json \
	'map(select(.type == "sample") | .durationNs) | length == 2 and all(. >= 1e8)'
grep -q '100 ms' said || fail "the granted period is not told: $(<said)"

gpuc sample --device 1 -c gpu.power --period 100ms --json >power.json &
failures() { (($(grep -c failed power.json) >= $1)); }
wait_until test -s power.json
put $drm/card1/device $hw/energy1_input=9016031745544
wait_until failures 1
seen=$(grep -c failed power.json)
put $drm/card1/device $hw/energy1_input=77
wait_until failures $((seen + 1))
kill $!
expect_json "no power from a standstill, a leap or a step back" power.json 'all(.values["gpu.power"].value == null)'

gpuc sample --device 2 -c 'gpu.throttled*' --period 100ms --json >throttle.json &
wait_until has_line throttle.json '[plain[]] == [0, 0, 0]'
spl=7
throttle() {
	metrics $drm/card2/device/gpu_metrics 264 3 0 "${residencies[@]}" 232:4=$((++spl))
	has_line throttle.json '[plain[]] == [1, 1, 0]'
}
wait_until throttle
echo "ok: throttled while a residency grows"
