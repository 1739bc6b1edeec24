# shellcheck shell=bash
exec "$GPUC_BUILD/bench/amd"
