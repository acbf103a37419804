# What the scripts for other platforms and releases share. They source it.

cd "$(dirname "$0")/.."
cache=$PWD/.cache
mkdir -p "$cache"

fail() {
	printf '%s\n' "$@" >&2
	exit 1
}

# libuv_tarball prints the path of the release behind the system's libuv. apt checks it,
# and keeps its lists of source packages beside it and out of the system's.
libuv_tarball() (
	mkdir -p "$cache/libuv-source/lists/partial" "$cache/libuv-source/parts"
	cd "$cache/libuv-source"
	ls "$PWD"/libuv1_*.orig.tar.gz 2>/dev/null && return
	cat /etc/apt/sources.list /etc/apt/sources.list.d/*.list 2>/dev/null |
		sed -En 's/^deb (.* (main|universe)\b.*)/deb-src \1/p' | grep -E '/(debian|ubuntu)' >parts/old.list || true
	cat /etc/apt/sources.list.d/debian.sources /etc/apt/sources.list.d/ubuntu.sources 2>/dev/null |
		sed 's/^Types:.*/Types: deb-src/' >parts/new.sources
	set -- -qq -o Dir::Etc::sourcelist=/dev/null -o Dir::Etc::sourceparts="$PWD/parts" \
		-o Dir::State::lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)"
	apt-get "$@" update >&2
	apt-get "$@" source --download-only libuv1 >&2
	ls "$PWD"/libuv1_*.orig.tar.gz
)

# use_libuv_for builds libuv for a triplet, once, and has Go use it and that compiler.
# LIBUV_VERSION, with the variables of build-libuv, chooses another than the system's.
use_libuv_for() {
	prefix=$cache/libuv-${LIBUV_VERSION:-system}-$1
	if [ ! -e "$prefix/.installed" ]; then
		scripts/debian-packages cmake make pkgconf
		if [ -n "${LIBUV_VERSION:-}" ]; then
			scripts/build-libuv "$LIBUV_VERSION" "$prefix" "$1"
		else
			tarball=$(libuv_tarball)
			LIBUV_SOURCE=$tarball LIBUV_SHA256=$(sha256sum <"$tarball" | cut -d' ' -f1) \
				scripts/build-libuv "$(basename "${tarball##*_}" .orig.tar.gz)" "$prefix" "$1"
		fi
		touch "$prefix/.installed"
	fi
	unset PKG_CONFIG_PATH
	export CGO_ENABLED=1 CC="$1-gcc" PKG_CONFIG_LIBDIR="$prefix/lib/pkgconfig"
	EXPECT_LIBUV=$(pkg-config --modversion libuv)
	# Go's build cache does not notice another libuv, so name it in a flag that it does notice.
	export EXPECT_LIBUV CGO_LDFLAGS='' CGO_CFLAGS="-O2 -g -DGOUV_LIBUV=$EXPECT_LIBUV"
}
