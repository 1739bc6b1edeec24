# Sensors on frames come from the card that renders, among twins.
# shellcheck shell=bash source=tests/probes/fixtures.sh
source "$GPUC_SOURCE/tests/probes/fixtures.sh"
need with-model workload
need_vulkan

pci_card 1 amdgpu 1002:744C gpu_busy_percent=3 hwmon/hwmon0/freq1_input=500000000
pci_card 3 amdgpu 1002:744C gpu_busy_percent=99 hwmon/hwmon1/freq1_input=2400000000
metrics $drm/card3/device/gpu_metrics 120 1 3 112:8=1
start_daemon --sysroot root

# The model's device is at 03:00.0.
with-model navi31:pci gpuc run -c gpu.busy,gpu.clock,gpu.throttled -o frames.json -- \
	workload --frames 5 --sleep-ms 30 2>summary || fail "$(<summary)"
expect_json "load, clock and throttling of the second card" frames.json "$plain"'map(select(.type == "frame")) |
	length == 5 and all(.device == "pci-0000:03:00.0") and
	(map([plain["gpu.busy", "gpu.clock", "gpu.throttled"]] | select(.[0] | type == "number")) | unique == [[99, 2.4e9, 1]])'
