# shellcheck shell=bash
# Builds machines for `gpucd --sysroot root`, and asks about them.
# shellcheck source=tests/lib.sh
source "$GPUC_SOURCE/tests/lib.sh"
need jq

drm=root/sys/class/drm
mkdir -p "$drm" root/proc

# put FOLDER FILE=TEXT...: each file is replaced whole, so that no reader sees half of it.
put() {
	local folder=$1 pair
	shift
	for pair; do
		[[ -d $(dirname "$folder/${pair%%=*}") ]] || mkdir -p "$(dirname "$folder/${pair%%=*}")"
		printf '%b\n' "${pair#*=}" >"$scratch/next"
		mv "$scratch/next" "$folder/${pair%%=*}"
	done
}

# pci_card NUMBER DRIVER VENDOR:DEVICE [FILE=TEXT...]: its id is pci-0000:0NUMBER:00.0.
pci_card() {
	put "$drm/card$1/device" "${@:4}" "uevent=DRIVER=$2\nPCI_ID=$3\nPCI_SLOT_NAME=0000:0$1:00.0"
}

# platform_card NUMBER DRIVER NAME [FILE=TEXT...]: with the links of a real sysfs.
platform_card() {
	local device=root/sys/devices/platform/$3
	put "$device" "${@:4}" "uevent=DRIVER=$2" "drm/card$1/dev=226:$1"
	ln -s ../../../bus/platform "$device/subsystem"
	ln -s "../../../$3" "$device/drm/card$1/device"
	ln -s "../../devices/platform/$3/drm/card$1" "$drm/card$1"
}

# metrics FILE SIZE FORMAT CONTENT [OFFSET:WIDTH=NUMBER...]: a gpu_metrics table, otherwise all ones.
metrics() {
	local file=$1 size=$2 field offset width i bytes=()
	for ((i = 0; i < size; i++)); do bytes[i]=255; done
	for field in "0:2=$size" "2:1=$3" "3:1=$4" "${@:5}"; do
		offset=${field%%:*} width=${field#*:}
		for ((i = 0; i < ${width%=*}; i++)); do bytes[offset + i]=$((${field#*=} >> 8 * i & 255)); done
	done
	printf '%b' "$(printf '\\x%02x' "${bytes[@]}")" >"$scratch/next"
	mv "$scratch/next" "$file"
}

# process PID NAME [CGROUP]
process() {
	local uid
	uid=$(id -u)
	put "root/proc/$1" "comm=$2" "cgroup=0::${3:-/}" "status=Name:\t$2\nUid:\t$uid\t$uid\t$uid\t$uid"
}

# For jq: a record's values as {name: number, or else status}.
# shellcheck disable=SC2016
plain='def plain: .values | map_values(.value // .status);'

# shows CARD COUNTERS FILTER: a fresh sample passes the filter.
shows() {
	gpuc sample --device "$1" -c "$2" --period 100ms --count 1 --json >sample.json &&
		jq -e "$plain select(.type == \"sample\") | plain | $3" sample.json >/dev/null
}

# expect_sample WHAT CARD COUNTERS FILTER: waits, since a change to a file takes a tick to show.
expect_sample() {
	local deadline=$((SECONDS + 60))
	until shows "${@:2}"; do
		((SECONDS < deadline)) || fail "$1: '$4' is false for: $(head -c 4000 sample.json)"
	done
	echo "ok: $1"
}

# has_line FILE FILTER: a record of a growing stream passes the filter.
has_line() {
	jq -Rne "$plain [inputs | fromjson?] | any($2)" "$1" >/dev/null
}

lists() {
	gpuc devices --json | jq -e "$1" >/dev/null
}

# The daemon's children whose name, which the kernel cuts to 15 letters, is this probe's.
probe_pids() {
	pgrep -P "$daemon" -f "gpucd-probe-$1"
}

has_no_probe() {
	! probe_pids "$1" >/dev/null
}

# A file that shows whether it was read: trap_file sets it, and is_sprung asks.
trap_file() {
	touch -a -d 2001-01-01 "$@"
}

is_sprung() {
	(($(stat -c %X "$1") > 1000000000))
}

need_traps() {
	echo >probe-atime
	trap_file probe-atime
	cat probe-atime >/dev/null
	is_sprung probe-atime || skip "this file system does not record reads"
}
