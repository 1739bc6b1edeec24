# Use by process, from a made-up /proc.
# shellcheck shell=bash source=tests/probes/fixtures.sh
source "$GPUC_SOURCE/tests/probes/fixtures.sh"
need pgrep

pci_card 0 amdgpu 1002:7480
pci_card 1 xe 8086:E20B
platform_card 2 panthor fb000000.gpu profiling=0

amd() {
	printf %s "drm-driver:\tamdgpu\ndrm-client-id:\t$1\ndrm-pdev:\t0000:00:00.0
drm-resident-vram:\t44564 KiB\ndrm-resident-gtt:\t2 MiB\ndrm-memory-vram: \t44564 KiB"
}

process 1 init
process 500 systemd-logind
process 800 compositor
process 900 sleep
process 20 child
put root/proc 800/stat="800 (a) b) $(seq -s ' ' 19) 5000 0" 20/stat="20 (child) $(seq -s ' ' 19) 9000 0"
for pid in 1 500 800 900 20; do
	put root/proc/$pid/fdinfo "5=$(amd 44)" "6=$(amd 44)" '0=pos:\t0'
done
process 1000 $'evil\e[2J\xff' /pod
put root/proc/1000/fdinfo "3=$(amd 45)" "4=$(amd 46)"
process 1100 npu
put root/proc/1100/fdinfo '3=drm-driver:\tamdxdna\ndrm-client-id:\t1\ndrm-pdev:\t0000:00:00.1'
start_daemon --sysroot root

gpuc processes --json >list.json
expect_json "a shared client is charged once, to the one that opened it" list.json "$plain"'.[0] |
	map([.pid, .process, plain["memory.resident"], plain["gpu.busy"]]) | sort ==
	[[800, "compositor", 45633536, 0], [1000, "evil?[2J?", 91267072, 0]]'

put root/sys/class/kfd/kfd/proc/1000 queues/0/type=0
gpuc processes --json >list.json
expect_json "work that fdinfo leaves out is not idleness" list.json "$plain"'.[0] |
	map([.pid, plain["gpu.busy"]]) | sort == [[800, 0], [1000, "unsupported"]]'

# Cycles carry their own clock, so these shares are exact whenever they are read.
xe() {
	printf %s "drm-driver:\txe\ndrm-client-id:\t$1\ndrm-pdev:\t0000:01:00.0
drm-cycles-ccs:\t$(($2 * step))\ndrm-total-cycles-ccs:\t$((100 * step))\ndrm-engine-capacity-ccs:\t4"
}
process 2001 a /pods/one
process 2002 b /pods/two
process 2003 c /pods/two
process 2004 d /pods/three
mkdir busy
(
	trap exit TERM
	scratch=$scratch/busy
	for ((step = 1; ; step++)); do
		put root/proc "2001/fdinfo/3=$(xe 1 40)" "2002/fdinfo/3=$(xe 2 20)" "2003/fdinfo/3=$(xe 3 60)" \
			"2004/fdinfo/3=$(xe 4 160)"
		sleep 0.02
	done
) &

lists_use() { gpuc processes --device 1 --period 100ms --json "${@:2}" | jq -e "$plain $1" >/dev/null; }
wait_until lists_use 'sort_by(.pid) | map(plain["engine.ccs.busy"]) == [10, 5, 15, 40]'
echo "ok: each process's share of an engine with several instances"
wait_until lists_use 'map([.cgroup, plain["gpu.busy", "engine.ccs.capacity"]]) | sort ==
	[["/pods/one", 10, 4], ["/pods/three", 40, 4], ["/pods/two", 20, 4]]' --cgroups
echo "ok: each cgroup's own share"
kill $!

# This keeps one probe running through what follows.
gpuc processes --device 2 --period 60s >/dev/null &
switch_is() { [[ $(<$drm/card2/device/profiling) == "$1" ]]; }
wait_until switch_is 3

pids_are() { gpuc processes --device 0 --period 100ms --json | jq -e "map(.pid) | sort == $1" >/dev/null; }
wait_until pids_are '[800, 1000]'
put root/proc/1100/fdinfo "9=$(amd 47)"
wait_until pids_are '[800, 1000, 1100]'
put root/proc/1100/fdinfo '9=pos:\t0'
rm -r root/proc/800
wait_until pids_are '[20, 1000]'
echo "ok: descriptors that come and go, and processes that end"

kill "$(probe_pids usage)" $!
wait_until switch_is 0
echo "ok: Mali's switch is on while it is needed, and put back even when the probe is told to end"

# On the real /proc, CPU time and the number of descriptors say whom to scan. This process is real in
# those, and only its fdinfo is made up.
wait_until has_no_probe usage
rm -r root/proc/*
mkdir dri
mkfifo orders
touch dri/renderD128
bash -c 'while read -r order; do eval "$order"; done' 0<>orders &
real=$!
process $real real
mkdir root/proc/$real/fdinfo
ln -s /proc/$real/fd root/proc/$real/fd
gpuc processes --device 2 --period 60s >/dev/null &
wait_until switch_is 3
ln -s "$(probe_pids usage)" root/proc/self
wait_until pids_are '[]'

echo 'exec 7<dri/renderD128' >orders
wait_until test -e /proc/$real/fd/7
put root/proc/$real/fdinfo "7=$(amd 48)"
echo 'exec 8</dev/null' >orders
wait_until pids_are "[$real]"
echo "ok: a live process that opens the GPU is found"
