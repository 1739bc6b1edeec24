#!/bin/bash
# The real polkit decides for peers of both fronts. It reads fixed paths, so mounts are private here.
polkitd=/usr/lib/polkit-1/polkitd
if [[ ${1-} != unshared ]] && ((EUID == 0)) && unshare --mount true; then
	exec unshare --mount bash "$0" unshared
fi
# shellcheck source=tests/bus/lib.sh
source "$GPUC_SOURCE/tests/bus/lib.sh"
need_other_users
need $polkitd
[[ ${1-} == unshared ]] || skip "cannot make a mount namespace"

add_card 1
add_process 4001 0 game
start_bus
start_bus_daemon --sysroot sysroot
start_program marker 100 1
start_caller alice "${alice[@]}"
start_caller bob "${bob[@]}"
frames=("$manager" "$name.Manager" GetFrames uu "$program" 1)

expect_error "without polkit the answer is no" AccessDenied 'gpuc group' alice "${frames[@]}"

mkdir actions rules
cp "$GPUC_SOURCE/dbus/org.gpuc.policy" actions
cat >rules/gpuc.rules <<'EOF'
polkit.addRule(function (action, subject) {
	if (action.id == "org.gpuc.read-restricted" && subject.user == "nobody")
		return polkit.Result.YES;
});
EOF
mount --bind actions /usr/share/polkit-1/actions
mount --bind rules /usr/share/polkit-1/rules.d
$polkitd >polkit.log 2>&1 &
polkit=$!
wait_until name_is_owned org.freedesktop.PolicyKit1

ask alice "${frames[@]}" >out
expect_json "a rule lets a bus peer in" out ".[0].data[0][0][0] == $program"
"${alice[@]}" gpuc frames --pid $program --count 1 --json >out
expect_json "and a socket peer" out "any(.pid == $program)"
expect_error "the default keeps a bus peer out" AccessDenied polkit bob "${frames[@]}"
expect_refusal "and a socket peer" polkit "${bob[@]}" gpuc frames --pid $program --count 1

busctl monitor --json=short --match member=CheckAuthorization >questions.json 2>monitor.log &
wait_until test -s monitor.log
"${bob[@]}" busctl call $name $card $name.Device ReadProcesses >/dev/null
"${bob[@]}" busctl call $name $manager $name.Manager GetFrames uu $program 1 2>/dev/null || true
wait_until heard questions 'length == 2'
expect_json "a password is asked for another's frames, but not to list processes" questions.json \
	'map(.payload.data[3]) == [0, 1]'

# Together, more questions than the bus lets us have open.
kill -STOP $polkit
for _ in {1..100}; do
	echo "${frames[*]}"
done | tee alice.input >bob.input
"${bob[@]}" busctl call $name $card $name.Device Read as 1 gpu.busy >out
echo "ok: a silent polkit holds up nothing else"
kill $caller
kill -CONT $polkit
wait_until heard alice 'map(select(.reply)) | length == 101'
echo "ok: questions wait their turn, and those of a caller that left are dropped"
