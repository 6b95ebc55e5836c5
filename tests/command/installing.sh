#!/bin/bash
# What make install leaves is all that the command and a program need.
# shellcheck source=tests/command/common.sh
. "$(dirname "$0")/common.sh"

MAKEFLAGS='' "$MAKE" -s -C "$BUILD_DIR" install DESTDIR="$work/root" >/dev/null
libdir=$(dirname "$(find root -name libpressmark.so)")
PKG_CONFIG_PATH=$libdir/pkgconfig
export PKG_CONFIG_PATH
read -ra flags <<<"$CFLAGS $(PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_ALLOW_SYSTEM_LIBS=1 PKG_CONFIG_SYSROOT_DIR=$work/root pkg-config --cflags --libs pressmark)"
read -ra compiler <<<"$CC"
"${compiler[@]}" -std=c99 -Wall -Wextra -Werror "$SOURCE_DIR/doc/example.c" "${flags[@]}" -o example
same "$(LD_LIBRARY_PATH=$libdir ./example lib | sed 's/ ([0-9.]*)//')" 'Honey bees: A bee dances to show the way.
1 in all
1998: 1
Did you mean: dancing wasps year:1990..2020'

PRESSMARK=$(find root -type f -name pressmark -executable)
finds paper wasps
exits 0 crawl --help
exits 0 serve --help
[[ -s $(find root -name pressmark.1) ]] || fail 'no manual page'
[[ -s $(find root -path '*/bash-completion/completions/pressmark') ]] || fail 'no completion'

# The shared library exports the header's functions, and nothing else.
same "$(nm -D --defined-only "$libdir/libpressmark.so" | awk '$2 != "A" { sub("@.*", "", $3); print $3 }' | sort)" \
    "$(grep -hE '^PM_API' "$SOURCE_DIR"/src/pressmark{.h,/*.h} | grep -oE 'pm_[a-z_]+\(' | tr -d '(' | sort)"
