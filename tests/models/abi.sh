# shellcheck shell=bash
# counters/vulkan-ext.h agrees with a table of the registry's values, layouts and signatures.
# shellcheck source=tests/lib.sh
. "$GPUC_SOURCE/tests/lib.sh"
need cc pkg-config

table=$GPUC_SOURCE/../shared/counters/vulkan-abi.tsv
[[ -e $table ]] || skip "there is no table of the Vulkan ABI"
[[ $(uname -m) == x86_64 ]] || skip "the table is for x86-64"

awk -F '\t' '
	function check(condition) { printf "_Static_assert(%s, \"%s %s\");\n", condition, $3, $4 }
	function same(a, b) { return "__builtin_types_compatible_p(" a ", " b ")" }
	BEGIN { print "#include <stddef.h>\n#include \"counters/vulkan-ext.h\"" }
	$2 == "constant" { check($4 " == " $6) }
	$2 == "struct" || $2 == "flags" || $2 == "handle" { check("sizeof(" $4 ") == " $7) }
	$2 == "member" {
		member = "((" $3 " *)0)->" $4
		check("offsetof(" $3 ", " $4 ") == " $6 " && sizeof(" member ") == " $7)
		check(same("__typeof__(" member ")", $5))
	}
	$2 == "command" { returns[$4] = $5 }
	$2 == "parameter" { takes[$3] = takes[$3] ($6 ? ", " : "") $5 }
	END {
		for (name in returns) {
			$3 = ""; $4 = name
			check(same("PFN_" name, returns[name] " (*)(" takes[name] ")"))
		}
	}' "$table" >abi.c

(($(grep -c _Static_assert abi.c) > 200)) || fail "the table was not understood"
read -ra flags <<<"$(pkg-config --cflags vulkan)"
cc -fsyntax-only -I"$GPUC_SOURCE" "${flags[@]}" abi.c
