#!/bin/bash
# The shipped XML says what the daemon says of itself.
# shellcheck source=tests/bus/lib.sh
source "$GPUC_SOURCE/tests/bus/lib.sh"
need xmllint

# Every element of one interface, with its attributes in order.
outline() {
	xmllint --nonet --dropdtd - | xmllint --c14n - |
		xmllint --xpath "//interface[@name='$name.$1']" - | grep -o '<[a-z][^>]*"'
}

add_card 1
start_bus
start_bus_daemon --sysroot sysroot
start_caller c
session=$(open_session c $manager Manager OpenFrames 'uasa{sv}' 0 0 0)

for object in "Manager $manager" "Device $card" "Session $session"; do
	read -r interface path <<<"$object"
	ask c "$path" org.freedesktop.DBus.Introspectable Introspect | jq --raw-output '.data[0]' |
		outline "$interface" >live
	outline "$interface" <"$GPUC_SOURCE/dbus/$name.xml" | diff -u - live || fail "$interface differs"
	echo "ok: $interface, $(wc -l <live) elements"
done
