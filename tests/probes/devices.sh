# Reading no more than was asked, hung reads, and GPUs that come and go.
# shellcheck shell=bash source=tests/probes/fixtures.sh
source "$GPUC_SOURCE/tests/probes/fixtures.sh"
need pgrep
need_traps

hw=hwmon/hwmon0
pci_card 0 amdgpu 1002:7480 $hw/temp1_input=50000 $hw/power1_average=1 gpu_busy_percent=3 gpu_metrics=
pci_card 1 amdgpu 1002:7480 $hw/temp1_input=60000
mkfifo $drm/card1/device/gpu_busy_percent
unasked=("$drm"/card0/device/{$hw/power1_average,gpu_busy_percent,gpu_metrics})
trap_file "${unasked[@]}"
start_daemon --sysroot root

gpuc sample --device 0 -c gpu.temperature --period 100ms --json >first.json &
first=$!
wait_until has_line first.json 'plain[] == 323.15'
for file in "${unasked[@]}"; do
	! is_sprung "$file" || fail "$file was read, and nobody asked for it"
done
echo "ok: only what was asked for is read"

gpuc sample --device 1 -c gpu.busy --period 100ms --json >hung.json &
hung=$!
probe=$(probe_pids drm)

# Longer than the daemon's patience with a silent probe.
seen=$(wc -l <first.json)
has_failed_for_long() { grep -q failed hung.json && (($(wc -l <first.json) > seen + 90)); }
wait_until has_failed_for_long
seen=$(wc -l <first.json)
later_readings() { (($(tail -n +"$seen" first.json | grep -c '"ok"') > 3)); }
wait_until later_readings
expect_equal "a hung read gives no number" "$(grep -c '"ok"' hung.json)" 0
expect_equal "the other GPU carries on, with no restart" "$(probe_pids drm)" "$probe"
kill $hung

descriptors() { find /proc/"$(probe_pids drm)"/fd -lname '*root*' | wc -l; }
holds_nothing() { (($(descriptors) == 0)); }
for round in 1 2; do
	put new/device $hw/temp1_input=7${round}000 'uevent=DRIVER=amdgpu\nPCI_ID=1002:744C\nPCI_SLOT_NAME=0000:05:00.0'
	mv new $drm/card5
	wait_until lists 'length == 3'
	expect_sample "a GPU that arrives is read" pci-0000:05:00.0 gpu.temperature ".[] == 34$((3 + round)).15"
	mv $drm/card5 gone-$round
	wait_until lists 'length == 2'
done
wait_until holds_nothing
echo "ok: a GPU that leaves is unlisted and let go"

kill $first
wait_until has_no_probe drm
echo "ok: the probe leaves with its last client, though a read is hung"
