# shellcheck shell=bash
# Each scenario passes its own checks, and the model names exactly the rule that it breaks.
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
need_vulkan

scenario=$GPUC_BUILD/tests/models/scenario
need "$scenario"
"$scenario" >list
[[ -s list ]] || fail "there are no scenarios"

while read -r model name rule; do
	status=0
	with-model "$model" bash -c '"$@"; echo $?' - "$scenario" "$name" </dev/null >own 2>said ||
		status=$?
	[[ $(<own) == 0 ]] || fail "$name on $model: $(<said)"
	broken=$(sed -n 's/^with-model: .* broke rule \([^:]*\): .*/\1/p' said | sort -u)
	expect_equal "$name on $model" "$status $broken" "$([[ $rule ]] && echo 99 || echo 0) $rule"
done <list
