# The libdrm queries, against a stand-in for the kernel.
# shellcheck shell=bash source=tests/probes/fixtures.sh
source "$GPUC_SOURCE/tests/probes/fixtures.sh"
need pgrep

mkdir probes
ln -s "$GPUC_BUILD/tests/probes/drm-on-stand-in" probes/gpucd-probe-drm
generation=ip_discovery/die/0/GC/0
pci_card 0 amdgpu 1002:7480 drm/renderD128/dev= $generation/major=11 $generation/minor=0 gpu_busy_percent=7
pci_card 1 amdgpu 1002:67DF drm/renderD129/dev=
pci_card 2 amdgpu 1002:7480 drm/renderD130/dev= power/runtime_status=suspended
put root/dev/dri renderD128=working renderD129=faulty renderD130=asleep
GPUC_PROBE_DIR=$scratch/probes start_daemon --sysroot root

expect_sample "sensors and memory" 0 'amd.query.*' '[.["amd.query." + ("load", "sclk", "mclk", "temperature",
	"power", "vddgfx", "vddnb", "vram_used", "gtt_used", "evictions")]] ==
	[64, 2165e6, 1e9, 309.15, 33, 1.025, "unsupported", 5368709120, 4096, 3]'
expect_sample "queries stand in only for what sysfs lacks" 0 gpu.busy,gpu.power '[.[]] == [7, 33]'
expect_sample "busy registers" 0 'amd.status.*' '[.["amd.status." + ("graphics", "color", "command_compute")]] ==
	[100, 0, 100] and (.["amd.status.texture"] | . > 40 and . < 60)'

gpuc counters --device 1 --json >counters.json
expect_json "no bits of another generation" counters.json \
	'.[0] | map(.name) | any(. == "amd.status.graphics") and all(. != "amd.status.command_compute")'
gpuc sample --device 0 --period 100ms --count 1 --json >default.json
expect_json "registers are in no default set" default.json '.[0].values | keys | all(startswith("amd.status") | not)'

gpuc sample --device 1 -c gpu.busy --period 100ms --json >faulty.json &
wait_until has_line faulty.json 'plain[] == 64'
expect_json "a fault gives no number, and the node is reopened" faulty.json "$plain"'map(plain[]) | all(. == 64 or type == "string") and any(. == "failed")'

expect_sample "a sleeping GPU is not asked" 2 'amd.query.*,amd.status.*' '[.[]] | unique == ["asleep"]'

is_closed() { [[ -z $(find /proc/"$(probe_pids drm)"/fd -lname '*renderD128' -o -lname '*renderD130') ]]; }
wait_until is_closed
echo "ok: a node that nobody reads is closed"
