# shellcheck shell=bash
# gpuc pause frees the bank and the clock mode for as long as its command runs.
# shellcheck source=tests/counters/lib.sh
. "$GPUC_SOURCE/tests/counters/lib.sh" navi31

start_daemon --bus none
gpuc sample -c amd.gpu_cycles --period 10ms --json >samples &
gpuc frames -c amd.waves --json >stream &
GPUC_ENABLE=1 workload --frames 0 --sleep-ms 5 &
wait_until has_status samples ok
wait_until has_status stream ok

mkfifo gate
gpuc pause -- sh -c 'with-model --state >first; read -r line <gate; with-model --state >last; exit 7' &
pause=$!
wait_until test -s first
expect_json "the command starts with the hardware free" first \
	'.[0] | .clockMode == "default" and (.sampling | not)'

frames_so_far=$(wc -l <stream)
more_frames_came() { (($(wc -l <stream) > frames_so_far + 50)); }
wait_until more_frames_came
echo >gate
status=0
wait $pause || status=$?
expect_equal "it exits as the command did" $status 7
expect_equal "nothing touched the hardware meanwhile" "$(<last)" "$(<first)"

wait_until gpu_is ".samples > $(jq .samples last)"
echo "ok: sampling resumes"
expect_refusal "an unknown device" "nowhere" gpuc pause --device nowhere -- true
