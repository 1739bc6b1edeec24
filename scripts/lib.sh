# shellcheck shell=bash
# Sourced by the scripts that set up, build and test the tree.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_packages GROUP...: installs what is missing of those groups of scripts/packages.
install_packages() {
	local package missing=() as_root=()

	if ! command -v apt-get >/dev/null; then
		echo "Not Debian: assuming that the likes of scripts/packages are installed." >&2
		return
	fi
	while read -r package; do
		[[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
			missing+=("$package")
	done < <(awk -v groups=" $* " '
		/^\[/ { wanted = index(groups, " " substr($0, 2, length($0) - 2) " "); next }
		wanted && NF && !/^#/' "$root/scripts/packages")
	((${#missing[@]})) || return 0

	echo "Installing ${missing[*]}" >&2
	((EUID == 0)) || as_root=(sudo)
	"${as_root[@]}" apt-get update -qq
	"${as_root[@]}" /usr/bin/env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# configure_in FOLDER [OPTION...]: leaves the shell there. Configures again if the options differ,
# or packages have changed, since configure decides by them what to build.
configure_in() {
	local folder=$1 wanted
	shift

	[[ -x $root/configure ]] || (cd "$root" && autoreconf -fi 2>&1 | sed '/installing\|copying\|putting/d')
	mkdir -p "$folder"
	cd "$folder"
	wanted="$* $(stat -c %Y /var/lib/dpkg/status 2>/dev/null || true)"
	if [[ ! -e Makefile || $(cat configured 2>/dev/null) != "$wanted" ]]; then
		[[ ! -e Makefile ]] || make --silent clean >/dev/null
		"$root/configure" --quiet "$@"
		echo "$wanted" >configured
	fi
}

build() {
	make --silent --jobs="$(nproc)" "$@"
}
