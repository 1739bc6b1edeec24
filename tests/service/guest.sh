#!/bin/bash
# Runs as root in the machine that scripts/test-vm boots, and nowhere else: it changes the system.
[[ $(</proc/cmdline) == *systemd.unit=guest.service* ]] || exit 77
# shellcheck source=tests/lib.sh
source /opt/test/lib.sh
unset GPUC_SOCKET XDG_RUNTIME_DIR XDG_CACHE_HOME DBUS_SYSTEM_BUS_ADDRESS DBUS_SESSION_BUS_ADDRESS
trap '(($? == 0)) || journalctl --no-pager --output=short-monotonic --unit="gpucd*" | tail -n 100' EXIT

name=org.gpuc.Counters1
manager=(busctl --json=short --timeout=120 call "$name" /org/gpuc/Counters1 "$name.Manager")
alice=(setpriv --reuid=alice --regid=alice --init-groups --reset-env)
bob=(setpriv --reuid=bob --regid=bob --init-groups --reset-env)

property() {
	systemctl show --value --property="$1" gpucd.service
}

has() {
	[[ $(property "$1") == "$2" ]]
}

status_of() {
	sed -n "s/^$2:\s*//p" "/proc/$1/status"
}

has_frames() {
	"${alice[@]}" "${manager[@]}" GetFrames uu 0 1 | jq --exit-status '.data[0] != []' >/dev/null
}

scrape() {
	printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3
	grep -q '^gpuc_device_info.*llvmpipe' <&3
} 2>/dev/null 3<>/dev/tcp/127.0.0.1/9487

# in_unit UNIT COMMAND...: succeeds if the command does, under the restrictions of that unit.
in_unit() {
	{
		systemctl cat "$1" | grep -Ev '^(Exec|Type|BusName|Restart|Watchdog|StandardInput|BindsTo)'
		printf '[Unit]\nStartLimitIntervalSec=0\n[Service]\nType=oneshot\nExecStart=%s\n' "${*:2}"
	} >/run/systemd/system/trial.service
	systemctl daemon-reload
	systemctl start trial.service 2>/dev/null
}

# expect_reach WHAT ALLOWED-UNIT FORBIDDEN-UNIT COMMAND...
expect_reach() {
	in_unit "$2" "${@:4}" || fail "$2 cannot $1"
	! in_unit "$3" "${@:4}" || fail "$3 can $1"
	echo "ok: $2 can $1, and $3 cannot"
}

echo "The bus is $(cat "/proc/$(systemctl show --value --property=MainPID dbus.service)/comm")."
useradd --create-home alice
useradd --create-home bob
modprobe vgem # for a render node
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends /opt/test/gpucd*.deb
expect_equal "installing starts nothing but the socket" \
	"$(systemctl is-active gpucd.socket) $(property ActiveState)" "active inactive"

"${alice[@]}" "${manager[@]}" ListDevices >out
expect_json "the bus starts the daemon" out '.[0].data[0] | any(.[2] | test("llvmpipe"))'
systemctl stop gpucd.service
"${alice[@]}" gpuc devices --json >out
expect_json "the socket starts it, and the probes' units answer" out \
	'.[0] | any(.name | test("llvmpipe"))'
expect_equal "it holds no capability" \
	"$(status_of "$(property MainPID)" CapBnd)" 0000000000000000
expect_equal "it has no child" "$(cat "/proc/$(property MainPID)/task/"*/children)" ""
expect_equal "the probes are its alone" "$(stat -c '%U %a' /run/gpuc/probes/* | sort -u)" "gpucd 600"
systemd-analyze security --threshold=25 gpucd.service | tail -n 1

# expect_diagnosis WHAT PATTERN
expect_diagnosis() {
	"${alice[@]}" gpuc doctor >out || fail "$1: doctor failed: $(<out)"
	grep -Pzq "$2" out || fail "$1: doctor said: $(<out)"
	echo "ok: doctor on $1"
}

expect_diagnosis "the service" 'ok +answers at /run/gpuc/socket\n\n'
expect_diagnosis "a render node" 'may not open /dev/dri/renderD128.*\n +sudo usermod -aG render'
usermod -aG render alice
systemctl disable --now gpucd.socket
expect_diagnosis "no service" '(?s)sudo systemctl enable --now gpucd.socket.*ok +you may open'
systemctl enable --now gpucd.socket

start_display
"${alice[@]}" /usr/bin/env DISPLAY="$DISPLAY" GPUC_ENABLE=1 vkcube --width 64 --height 64 &
cube=$!
SECONDS=0
until has_frames; do
	((SECONDS < 300)) || fail "vkcube drew nothing"
done
"${alice[@]}" "${manager[@]}" GetFrames uu 0 2 >out
expect_json "frames through busctl" out ".[0].data[0] | length > 0 and all(.[0] == $cube and .[4] == 1)"
"${alice[@]}" gpuc frames --count 2 --json >out
expect_json "frames through the library" out "any(.pid == $cube and .process == \"vkcube\" and .timeMs > 0)"

"${alice[@]}" sleep 1000 &
wait_until grep -qx sleep /proc/$!/comm
expect_refusal "a process without the layer" GPUC_ENABLE=1 "${alice[@]}" gpuc frames --pid $!
expect_refusal "and on the bus" GPUC_ENABLE=1 "${alice[@]}" "${manager[@]}" GetFrames uu $! 1
kill $!

expect_reach "read a user's fdinfo" gpucd-probe-usage@.service gpucd.service cat /proc/$cube/fdinfo/1
expect_reach "lock a render node" gpucd.service gpucd-probe-usage@.service \
	'sh -c "flock 0 </dev/dri/renderD128"'
expect_reach "write to a render node" gpucd-probe-gpa@.service gpucd.service \
	'sh -c ": 1<>/dev/dri/renderD128"'

expect_refusal "polkit refuses on the bus" "access denied" \
	"${bob[@]}" "${manager[@]}" GetFrames uu $cube 1
expect_refusal "and on the socket" "access denied" "${bob[@]}" gpuc frames --pid $cube --count 1
cat >/etc/polkit-1/rules.d/gpuc.rules <<'EOF'
polkit.addRule(function (action, subject) {
	if (action.id == "org.gpuc.read-restricted" && subject.user == "bob")
		return polkit.Result.YES;
});
EOF
wait_until "${bob[@]}" "${manager[@]}" GetFrames uu $cube 1 >out
expect_json "polkit grants on the bus" out ".[0].data[0][0][0] == $cube"
"${bob[@]}" gpuc frames --pid $cube --count 1 --json >out
expect_json "and on the socket" out "any(.pid == $cube)"
rm /etc/polkit-1/rules.d/gpuc.rules
systemctl mask --now polkit.service
usermod --append --groups gpuc bob
"${bob[@]}" "${manager[@]}" GetFrames uu $cube 1 >out
expect_json "so does the group, without polkit" out ".[0].data[0][0][0] == $cube"

before=$(property MainPID)
systemctl reload gpucd.service
wait_until journalctl --unit=gpucd.service --grep='settings reloaded'
mkdir -p /etc/gpuc
printf '[limits]\nsesions = 1\n' >/etc/gpuc/gpucd.conf
systemctl reload gpucd.service
wait_until journalctl CODE_FUNC=load_settings PRIORITY=3 --grep="gpucd.conf:2: unknown key"
rm /etc/gpuc/gpucd.conf
expect_equal "a reload, even of a mistake, keeps the daemon" "$(property MainPID)" "$before"

"${alice[@]}" gpuc frames --json >followed &
follower=$!
wait_until grep -q '"frame"' followed
kill -STOP "$before" $cube
sleep 30
wait_until has NRestarts 1
kill -CONT $cube
journalctl --unit=gpucd.service | grep 'Watchdog timeout'
wait_until jq --exit-status --slurp 'any(.reason == "gap") and .[-1].type == "frame"' followed
echo "ok: the watchdog restarts a hung daemon, and the client and layer come back"

apt-get install -y -qq --reinstall /opt/test/gpucd_*.deb
wait_until has_frames
echo "ok: frames after an upgrade"

kill $cube $follower
sleep 30
wait_until has ActiveState inactive
expect_equal "it leaves when idle" "$(property Result)" success
expect_equal "no unit failed" "$(systemctl list-units --failed --no-legend 'gpucd*')" ""
expect_equal "no probe failed" "$(journalctl --unit='gpucd*' | grep -cE 'probe (hung|ended|could|broke|stopped)' || true)" 0

expect_equal "the exporter is opt-in" "$(systemctl is-enabled gpuc-metrics || true)" disabled
systemctl start gpuc-metrics
wait_until scrape
echo "ok: the exporter's unit serves metrics"
systemctl stop gpuc-metrics

apt-get purge -y -qq gpucd
expect_equal "removal leaves no socket" "$(find /run/gpuc -type s)" ""
echo "ALL PASSED"
