#!/bin/bash
# The installed library: what it exports and needs, and the examples built against it.
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
need_vulkan
need cc nm readelf pkg-config

MAKEFLAGS='' make -s -C "$GPUC_BUILD" DESTDIR="$scratch/root" \
	install-libLTLIBRARIES install-includeHEADERS install-pkgconfigDATA >/dev/null 2>install.log ||
	fail "installing: $(<install.log)"
library=$(find "$scratch/root" -name libgpuc.so)
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/root" -name gpuc.pc)")
export PKG_CONFIG_PATH PKG_CONFIG_SYSROOT_DIR=$scratch/root
read -ra flags < <(pkg-config --cflags --libs gpuc)

declared=$(cc -E -P "$GPUC_SOURCE/include/gpuc.h" | grep -oE '\bgpuc_[a-z_]+\(' | tr -d '(' | sort)
exported=$(nm -D --defined-only "$library" | awk '$2 == "T" { sub(/@.*/, "", $3); print $3 }' | sort)
expect_equal "it exports what the header declares" "$exported" "$declared"

needed=$(readelf -d "$library" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p')
expect_equal "it needs libc alone" "$(grep -v 'san\.so' <<<"$needed")" libc.so.6

# A sanitizer's runtime has to be loaded first.
for runtime in $(grep 'san\.so' <<<"$needed" || true); do
	flags=("-Wl,--no-as-needed" "-l:$runtime" "${flags[@]}")
done
flags+=(-Wall -Wextra -Wpedantic -Werror "-Wl,-rpath,$(dirname "$library")")
cc -std=c99 "$GPUC_SOURCE/client/examples/frames.c" -o frames "${flags[@]}"
if command -v c++ >/dev/null; then
	c++ -x c++ -std=c++11 "$GPUC_SOURCE/client/examples/frames.c" -o frames++ "${flags[@]}"
fi

expect_refusal "the example says that no daemon runs" "not running" ./frames
start_daemon
"$GPUC_BUILD/client/examples/marks" 1000000 &
./frames >printed
expect_equal "the example prints frames" "$(grep -c 'marks frame [0-9]*: nan ms, 2 views' printed)" 10

"$GPUC_BUILD/client/examples/sensors" >sampled
expect_equal "the example prints three samples" "$(grep -c '^frame.count = ' sampled)" 3

# Pashto's decimal point takes two bytes.
for name in de_DE ps_AF; do
	localedef -i $name -f UTF-8 "$scratch/$name.UTF-8" 2>/dev/null || continue
	LOCPATH=$scratch LC_ALL=$name.UTF-8 "$GPUC_BUILD/tests/client/frame-test"
done
