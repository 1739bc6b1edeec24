# SPDX-License-Identifier: MIT
# Reads a preprocessed vulkan_core.h, and writes a case with the size of each structure type.
# A structure and its type have the same name, but for case and underscores.

$1 ~ /^VK_STRUCTURE_TYPE_/ && $3 ~ /^[0-9]/ {
	name = substr($1, length("VK_STRUCTURE_TYPE_") + 1)
	gsub(/_/, "", name)
	types["VK" toupper(name)] = $1
}

$1 == "typedef" && $2 == "struct" && $4 == "{" && toupper($3) in types {
	printf "case %s: return sizeof(%s);\n", types[toupper($3)], $3
}
