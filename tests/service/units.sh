#!/bin/bash
# The units, as systemd reads them, without running it.
# shellcheck source=tests/lib.sh
source "$GPUC_SOURCE/tests/lib.sh"
need systemd-analyze systemd-sysusers

mkdir -p units/gpucd-probe-.service.d
cp "$GPUC_SOURCE/systemd/gpucd.socket" "$GPUC_BUILD"/daemon/probes/*/*.socket units
cp "$GPUC_SOURCE/systemd/sandbox.conf" units/gpucd-probe-.service.d
for service in "$GPUC_BUILD"/{systemd/gpucd,daemon/probes/*/*}.service; do
	# The programs must exist, and are not installed yet.
	sed -E 's|^(Exec\w+)=\S+|\1=/bin/true|' "$service" >"units/${service##*/}"
done
export SYSTEMD_UNIT_PATH=$scratch/units:

for unit in units/*.{socket,service}; do
	systemd-analyze verify --man=no --recursive-errors=no "$unit" || fail "$unit is not valid"
done
echo "ok: every unit is valid"

for unit in units/*.service; do
	systemd-analyze security --offline=true --threshold=25 "$unit" >report ||
		fail "$unit is too exposed: $(<report)"
	echo "ok: $(tail -n 1 report)"
done

expect_equal "who holds which capability" "$(cd units && grep '^CapabilityBoundingSet=.' ./*.service)" \
	"./gpucd-probe-cupti@.service:CapabilityBoundingSet=CAP_PERFMON
./gpucd-probe-usage@.service:CapabilityBoundingSet=CAP_SYS_PTRACE"
expect_equal "services without a bounding set" \
	"$(grep -L '^CapabilityBoundingSet=' units/*.service || true)" ""

mkdir -p root/etc
systemd-sysusers --root="$scratch/root" --dry-run - <"$GPUC_SOURCE/systemd/gpucd.conf" 2>created
expect_equal "the account and group" "$(grep -c "user 'gpucd'\|group 'gpuc'" created)" 2
