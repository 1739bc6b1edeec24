# shellcheck shell=bash
# What the D-Bus tests share. The bus is a private one, with the stock system policy and ours.
# shellcheck source=tests/lib.sh
source "$GPUC_SOURCE/tests/lib.sh"
need dbus-daemon busctl jq

name=org.gpuc.Counters1
manager=/org/gpuc/Counters1

start_bus() {
	sed "s/user=\"gpucd\"/user=\"$UID\"/" "$GPUC_SOURCE/dbus/$name.conf" >policy.conf
	cp "$GPUC_SOURCE/tests/bus/system.conf" .
	dbus-daemon --config-file=system.conf --address="$DBUS_SYSTEM_BUS_ADDRESS" --nofork \
		--print-address=3 3>address 2>bus.log &
	# shellcheck disable=SC2034
	bus=$!
	wait_until test -s address
}

name_is_owned() {
	[[ $(busctl call org.freedesktop.DBus / org.freedesktop.DBus NameHasOwner s "$1") == "b true" ]]
}

start_bus_daemon() {
	start_daemon --bus system "$@"
	wait_until name_is_owned $name
}

# call PATH INTERFACE MEMBER [SIGNATURE ARGUMENT...]: prints the first result as JSON.
call() {
	busctl --json=short call $name "$1" "$name.$2" "${@:3}" | jq --compact-output '.data[0]'
}

# start_caller NAME [PREFIX...]: a connection that stays. What it hears goes to NAME.json.
start_caller() {
	: >"$1.json" # Here, since it may be read before the caller has started.
	local input
	mkfifo "$1.input"
	"${@:2}" bus-caller <"$1.input" >"$1.json" &
	# shellcheck disable=SC2034
	caller=$!
	# shellcheck disable=SC2034 # held open, so that the caller does not see the end
	exec {input}>"$1.input"
}

# heard NAME FILTER: the jq filter is true of the array of all that the caller has heard.
heard() {
	jq --exit-status --slurp "$2" "$1.json" >/dev/null 2>&1
}

# ask NAME PATH INTERFACE MEMBER [SIGNATURE ARGUMENT...]: prints the reply or error as JSON.
ask() {
	local answers='map(select(.signal | not))' before
	before=$(grep -cv '^{"signal"' "$1.json" || true)
	echo "${*:2}" >"$1.input"
	wait_until heard "$1" "$answers | length > $before"
	grep -v '^{"signal"' "$1.json" | tail -n 1
}

# open_session NAME PATH INTERFACE MEMBER SIGNATURE ARGUMENT...: prints the session's path.
open_session() {
	ask "$1" "$2" "$name.$3" "${@:4}" | jq --raw-output 'if .reply then .data[0] else error end'
}

# expect_error WHAT ERROR PATTERN NAME PATH INTERFACE MEMBER...
expect_error() {
	ask "${@:4}" >answer.json
	expect_json "$1" answer.json ".[0] | (.error | endswith(\".$2\")) and (.data[0] | test(\"$3\"))"
}

# add_card NUMBER: an AMD card in ./sysroot, as pci-0000:0NUMBER:00.0.
add_card() {
	local device=sysroot/sys/class/drm/card$1/device
	mkdir -p "$device.new/hwmon/hwmon0" sysroot/proc
	printf 'DRIVER=amdgpu\nPCI_SLOT_NAME=0000:0%s:00.0\n' "$1" >"$device.new/uevent"
	echo 42 >"$device.new/gpu_busy_percent"
	echo 1048576 >"$device.new/mem_info_vram_used"
	echo 41045000 >"$device.new/hwmon/hwmon0/power1_average"
	mv "$device.new" "$device"
}
# shellcheck disable=SC2034
card=$manager/devices/pci_0000_01_00_0

# add_process PID UID NAME: a process in ./sysroot that holds 2 MiB of card 1.
add_process() {
	local process=sysroot/proc/$1
	mkdir -p "$process/fdinfo"
	echo "$3" >"$process/comm"
	printf 'Uid:\t%s\t%s\t%s\t%s\n' "$2" "$2" "$2" "$2" >"$process/status"
	echo "0::/user-$2.slice" >"$process/cgroup"
	printf '%s:\t%s\n' drm-driver amdgpu drm-pdev 0000:01:00.0 drm-client-id "$1" \
		drm-resident-vram '2048 KiB' drm-engine-gfx '0 ns' >"$process/fdinfo/3"
}

is_program() {
	call $manager Manager ListPrograms | jq --exit-status "any(.[0] == $1)" >/dev/null
}

# start_program COMMAND...: sets $program to its pid, once the daemon knows it.
start_program() {
	"$@" &
	program=$!
	wait_until is_program $program
}
PATH=$GPUC_BUILD/tests/bus:$PATH

# Copies the programs to where other users can reach them. Run one as: "${alice[@]}" PROGRAM...
# shellcheck disable=SC2034
need_other_users() {
	((EUID == 0)) || skip "only root can act as other users"
	need setpriv
	mkdir public
	cp "$GPUC_BUILD"/{cli/.libs/gpuc,tests/bus/.libs/marker,tests/bus/bus-caller} public
	cp "$GPUC_BUILD/client/.libs/libgpuc.so.0" public
	chmod -R a+rX .
	PATH=$scratch/public:$PATH
	export LD_LIBRARY_PATH=$scratch/public
	umask 022

	# The bus lets in only users that have a name.
	alice=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
	bob=(setpriv --reuid=daemon --regid="$(id -g daemon)" --clear-groups)
}
