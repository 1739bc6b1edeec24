# shellcheck shell=bash
# A machine for `gpucd --sysroot root`: a busy GPU with one user, and a GPU that sleeps.
# shellcheck source=tests/probes/fixtures.sh
. "$GPUC_SOURCE/tests/probes/fixtures.sh"

pci_card 0 amdgpu 1002:7480 gpu_busy_percent=37 mem_info_vram_used=1073741824 \
	mem_info_vram_total=8589934592 hwmon/hwmon0/power1_input=41045000 \
	hwmon/hwmon0/temp1_input=54000 hwmon/hwmon0/temp1_label=edge
pci_card 1 amdgpu 1002:7480 gpu_busy_percent=99 power/runtime_status=suspended
process 800 $'a"b\e[2J' '/pods/x"y\\z'
put root/proc/800/fdinfo '5=drm-driver:\tamdgpu\ndrm-client-id:\t1\ndrm-pdev:\t0000:00:00.0
drm-resident-vram:\t44564 KiB'

need_command() {
	[[ $(gpuc --help) == *"  $1  "* ]] || skip "gpuc was built without $1"
}

# start_exporter OPTION...: on a free port of loopback. Sets $exporter and $address.
start_exporter() {
	local log
	log=$(mktemp -p "$scratch")
	gpuc metrics --listen 0 --period 100ms "$@" 2>"$log" &
	# shellcheck disable=SC2034
	exporter=$!
	wait_until grep -q /metrics "$log"
	# shellcheck disable=SC2034
	address=$(grep -oE '127\.0\.0\.1:[0-9]+' "$log")
}

get() {
	curl --silent --noproxy '*' "$@"
}
