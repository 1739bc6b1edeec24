# shellcheck shell=bash
# Sourced by the scripts that set up, build and test the tree.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# packages_of GROUP...: prints those groups of scripts/packages.
packages_of() {
	awk -v groups=" $* " '
		/^\[/ { wanted = index(groups, " " substr($0, 2, length($0) - 2) " "); next }
		wanted && NF && !/^#/' "$root/scripts/packages"
}

apt_get_as_root() {
	local as_root=()
	((EUID == 0)) || as_root=(sudo)
	"${as_root[@]}" /usr/bin/env DEBIAN_FRONTEND=noninteractive apt-get -y -qq "$@" >&2
}

# install_packages GROUP...: installs those that are missing.
install_packages() {
	local package missing=()

	if ! command -v apt-get >/dev/null; then
		echo "Not Debian: assuming that the likes of scripts/packages are installed." >&2
		return
	fi
	for package in $(packages_of "$@"); do
		[[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
			missing+=("$package")
	done
	((${#missing[@]})) || return 0

	echo "Installing ${missing[*]}" >&2
	apt_get_as_root update
	apt_get_as_root install --no-install-recommends "${missing[@]}"
}

# unpack_server PACKAGE: installing it would start a service, so it is only unpacked, under
# build-servers/, and put on the path. What needs it is skipped if it cannot be had.
unpack_server() {
	local folder=$root/build-servers/$1

	PATH+=:$folder/usr/bin:$folder/usr/lib/$1/bin
	[[ -d $folder/usr ]] || ! command -v apt-get >/dev/null || (
		mkdir -p "$folder" && cd "$folder" && apt-get -qq download "$1" 2>/dev/null &&
			dpkg-deb --extract ./*.deb . && rm ./*.deb
	) || echo "Cannot download $1. Try 'apt-get update'." >&2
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
