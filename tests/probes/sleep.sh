# A sleeping GPU is left asleep, and an idle one gets the chance to fall asleep.
# shellcheck shell=bash source=tests/probes/fixtures.sh
source "$GPUC_SOURCE/tests/probes/fixtures.sh"
need_traps

amd=$drm/card0/device hw=hwmon/hwmon0
pci_card 0 amdgpu 1002:7480 $hw/temp1_input=50000 gpu_busy_percent=0 current_link_width=8 \
	power/runtime_status=suspended power/control=auto power/autosuspend_delay_ms=50000
metrics $amd/gpu_metrics 120 1 3 22:2=19
pci_card 1 xe 8086:E20B power/runtime_status=suspended drm/renderD129/dev=
pci_card 2 i915 8086:9B41
process 700 game
put root/proc/700/fdinfo '5=drm-driver:\txe\ndrm-client-id:\t3\ndrm-pdev:\t0000:01:00.0\ndrm-resident-vram0:\t4 KiB' \
	'6=drm-driver:\ti915\ndrm-client-id:\t4\ndrm-pdev:\t0000:02:00.0\ndrm-resident-system0:\t8 KiB'
mkdir root/proc/700/fd
ln -s /dev/dri/renderD129 root/proc/700/fd/5
ln -s /dev/dri/renderD130 root/proc/700/fd/6

waking=("$amd"/{$hw/temp1_input,gpu_busy_percent,gpu_metrics,current_link_width} root/proc/700/fdinfo/5)
trap_file "${waking[@]}"
start_daemon --sysroot root

expect_sample "everything is asleep" 0 'gpu.*,pcie.*,amd.*' 'has("gpu.power") and ([.[]] | unique == ["asleep"])'
gpuc processes --json >processes.json
expect_json "so is a client of xe, while the other GPU's is read" processes.json \
	"$plain"'.[0] | sort_by(.device) | map(plain["memory.resident"]) == ["asleep", 8192]'
rm -r root/proc/700/fd
wait_until has_no_probe usage
gpuc processes --device 1 --json >/dev/null
for file in "${waking[@]}"; do
	! is_sprung "$file" || fail "reading $file would have woken the GPU"
done
echo "ok: nothing that wakes it was read"

gpuc sample --device 0 -c gpu.temperature,gpu.power --period 100ms --json >stream.json &
last_is() { tail -n 1 stream.json >last.json && has_line last.json "[plain[]] == $1"; }
wait_until last_is '["asleep", "asleep"]'
put $amd gpu_busy_percent=40 power/runtime_status=active
wait_until last_is '[323.15, 19]'
echo "ok: readings come once it wakes"

put $amd gpu_busy_percent=0
rests() { (($(tail -n 5 stream.json | grep -c not_scheduled) == 5)); }
wait_until rests
trap_file "${waking[@]}"
seen=$(wc -l <stream.json)
grows() { (($(wc -l <stream.json) > seen + 5)); }
wait_until grows
for file in "${waking[@]}"; do
	! is_sprung "$file" || fail "$file was read during the rest"
done
echo "ok: an idle GPU is left alone"

put $amd gpu_busy_percent=40 power/runtime_usage=1
wait_until last_is '[323.15, 19]'
echo "ok: new work ends the rest"
