# shellcheck shell=bash
# The daemon's command line and configuration file.
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"

mkdir root
daemon() {
	gpucd --socket "$GPUC_SOCKET" --bus none --sysroot root "$@"
}

refuses_config() {
	printf '%b' "$3" >gpucd.conf
	expect_refusal "$1" "gpucd.conf:$2" daemon --config gpucd.conf
}

refuses_config 'an unknown key' "3: unknown key 'sesions'" '[limits]\n\nsesions = 1\n'
refuses_config 'a key in the wrong section' '2: .*under \[limits\]' '[access]\nsessions = 1\n'
refuses_config 'a time without a unit' '2: .*such as 100ms' '[access]\nsensor_period = 100\n'
refuses_config 'a number out of range' '2: .*from 1 to' '[limits]\nsessions = 99999999999999999999\n'
refuses_config 'a line that is no setting' '2: expected' '[limits]\nsessions\nx = 1\n'
refuses_config 'UTF-16' '1: .*UTF-8' '\xff\xfe[\0l\0'
expect_refusal 'a missing file' 'cannot read nowhere' daemon --config nowhere
expect_refusal 'a wrong bus' 'system, session or none' gpucd --bus tram
expect_refusal 'a bus that is not there' 'not on the session bus' daemon --bus session

echo keep >"$GPUC_SOCKET"
expect_refusal 'a file in the way' 'File exists' daemon
expect_equal 'the file is kept' "$(<"$GPUC_SOCKET")" keep

# As Windows saves it.
printf '\xef\xbb\xbf; ours\r\n[Limits]\r\n\r\n  Connections=1 ; one\r\n\tQUEUE = 64 mib\r\n' >gpucd.conf
umask 077
start_daemon --sysroot root --config gpucd.conf
expect_refusal 'a second daemon' 'another gpucd' daemon
((EUID != 0)) || expect_equal 'anyone can connect' "$(stat -c %a "$GPUC_SOCKET")" 666

is_refused() {
	[[ $(gpuc devices 2>&1) == *'as many connections'* ]]
}

# A follower takes the one connection, unless this check was there first.
is_refused_beside_follower() {
	if ! kill -0 "${follower-}" 2>/dev/null; then
		gpuc frames >/dev/null 2>&1 &
		follower=$!
		sleep 0.2
	fi
	is_refused
}

wait_until is_refused_beside_follower
echo '[limits]' >gpucd.conf
kill -HUP "$daemon"
wait_until gpuc devices
echo 'ok: reload'

kill -KILL "$daemon" "$follower"
wait "$daemon" || true
daemon --ready-fd 3 --transient 3>ready &
wait_until test -s ready
echo "ok: a dead daemon's socket is replaced"
gpuc devices
wait $!
[[ ! -e $GPUC_SOCKET ]] || fail 'the socket was left behind'

((EUID == 0)) || exit 0
printf '[access]\ngroup = No-Such-Group\n' >gpucd.conf
start_daemon --sysroot root --config gpucd.conf 2>log
wait_until grep "there is no group 'No-Such-Group'" log
