# shellcheck shell=bash
# The NVML probe, through the daemon, against a stand-in for the library.
# shellcheck source=tests/nvidia/lib.sh
. "$GPUC_SOURCE/tests/nvidia/lib.sh"
use_probe nvml
start_daemon

gpuc devices --json >devices.json
expect_json "both GPUs are found" devices.json '.[0] | map([.id, .name, .driver]) ==
	[["pci-0000:01:00.0", "Stand-in GPU 1", "nvidia"], ["pci-0000:02:00.0", "Stand-in GPU 2", "nvidia"]]'

gpuc counters --json --device 1 >counters.json
expect_json "what a GPU lacks is not offered" counters.json '.[0] | map(.name) |
	index("gpu.power") and all(test("^fan|gpm|memory.temperature") | not)'

gpuc sample --json --count 1 >sensors
expect_json "the default sensors, in base units" sensors '.[0].values | map_values([.value, .unit]) == {
	"gpu.busy": [98, "percentage"], "gpu.clock": [1.98e9, "hertz"], "gpu.power": [376.54, "watts"],
	"gpu.temperature": [323.15, "kelvin"], "gpu.throttled": [1, "generic"],
	"memory.clock": [2.619e9, "hertz"], "memory.used": [5368709120, "bytes"],
	"memory.total": [85899345920, "bytes"] }'

gpuc sample --json --count 1 -c 'gpu.throttled_*,nvidia.pcie.*' >others
expect_json "throttle reasons and PCIe traffic" others '.[0].values | map_values(.value) == {
	"gpu.throttled_power": 1, "gpu.throttled_thermal": 0,
	"nvidia.pcie.read_rate": 2048000, "nvidia.pcie.write_rate": 1024000 }'

gpuc sample --json --count 1 --device 1 >second
expect_json "the other GPU has its own numbers, and idleness is not throttling" second \
	'.[0].values | [.["gpu.busy", "gpu.power", "gpu.throttled"].value] == [49, 300, 0]'

follow fast 1 gpu.busy,gpu.temperature 10ms
fast=$follower
await_status "sensors at 10 ms" fast ok
# A lane of the sessions above may still be finishing a call.
reads_only_those() {
	rm -f gpu1/calls
	wait_until grep -qs Utilization gpu1/calls
	wait_until grep -q Temperature gpu1/calls
	[[ $(sort -u gpu1/calls | xargs) == "nvmlDeviceGetTemperature nvmlDeviceGetUtilizationRates" ]]
}
wait_until reads_only_those
echo "ok: only what was asked for is read"

touch gpu1/garbled
await "a marker for no value is not a number, and spoils no other" fast \
	'.values["gpu.busy"].status == "failed" and .values["gpu.temperature"].status == "ok"'
rm gpu1/garbled

touch gpu1/lost
await_status "a lost GPU" fast failed
rm gpu1/lost
await_status "it is opened again" fast ok
expect_never "no false load meanwhile" fast '.values["gpu.busy"].value | . and . != 98'

follow slow 1 gpu.energy 1s
await "energy" slow '.values["gpu.energy"] | .unit == "joules" and .value > 300 and .value < 450'
touch gpu1/stuck
wait_until grep -q stuck gpu1/calls
await_status "a stuck call delays no fast one" fast ok
rm gpu1/stuck
unfollow

follow memory 1 memory.used 10ms
await_status "memory beside the fast ones" memory ok
touch gpu1/locked
wait_until grep -q locked gpu1/calls
await_status "a wait for the driver's lock delays no fast one" fast ok
await_status "and memory has no number" memory failed
rm gpu1/locked
await_status "until the lock is free" memory ok
unfollow

echo suspended >gpu1/power/runtime_status
await_status "a sleeping GPU" fast asleep
is_closed() { [[ $(tail -n 1 gpu1/calls) == closed ]]; }
wait_until is_closed
rm gpu1/calls
await_status "stays so" fast asleep
[[ ! -e gpu1/calls ]] || fail "a sleeping GPU got calls: $(<gpu1/calls)"
echo active >gpu1/power/runtime_status
await_status "and wakes" fast ok
unfollow $fast

follow gpm2 1 nvidia.gpm.sm_busy 170ms
follow gpm 1 'nvidia.gpm.*' 10ms
await "GPM, no faster than it can be trusted" gpm '.durationNs == 125000000 and (.values |
	.["nvidia.gpm.sm_busy"].value == 94 and .["nvidia.gpm.pcie_read_rate"].value == 23 * 1048576 and
	.["nvidia.gpm.nvlink_read_rate"].status == "unsupported")'
touch gpu1/stale
await_status "GPM that did not refresh" gpm2 not_scheduled
! grep -q 'too soon' gpu1/calls || fail "two GPM samples were less than 100 ms apart"
expect_never "GPM's false zeros are not passed on" gpm 'any(.values[]; .value == 0)'

# More than the probe's first guess, and all but two of them gone.
{ seq 5000001 5000300 && echo $$ && echo "$daemon"; } >gpu1/processes
gpuc processes --json --device 0 >use
expect_json "use by process, each once" use '.[0] | (map(.pid) | sort) == (['"$$, $daemon"'] | sort) and
	all(.values | .["gpu.busy"].value == 10 and .["memory.resident"].value == 1073741824)'
expect_equal "the probe has no complaint" "$(<nvml.log)" ""
