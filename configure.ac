AC_PREREQ([2.69])
AC_INIT([Pressmark], [0.1.0], [], [pressmark])
AC_CONFIG_SRCDIR([src/pressmark.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O3 -g}" "${CXXFLAGS=-O3 -g}"
AC_PROG_CC
AC_PROG_CXX
: "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
LT_INIT([pic-only])
AC_SYS_LARGEFILE
AC_C_BIGENDIAN([AC_MSG_ERROR([Pressmark needs a little-endian machine])], [:])
AC_CHECK_SIZEOF([size_t])
AS_IF([test "$ac_cv_sizeof_size_t" -lt 8], [AC_MSG_ERROR([Pressmark needs a 64-bit machine])])

dnl Everything that is missing is named at once, by its Debian package.
missing=
AC_OPENMP
AS_IF([test -z "$OPENMP_CFLAGS"], [missing="$missing gcc"])
AC_LANG_PUSH([C++])
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <string>]])], [], [missing="$missing g++"])
AC_LANG_POP([C++])
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([install the Debian package pkg-config, and run autoreconf again])])
PKG_PROG_PKG_CONFIG([], [:])
AS_IF([test -z "$PKG_CONFIG"], [missing="$missing pkg-config"])

dnl PM_NEED(MODULE, DEBIAN-PACKAGE, [LIBS-VARIABLE]): the engine links it, unless another is named.
AC_DEFUN([PM_NEED], [
    AC_MSG_CHECKING([for $1])
    PKG_CHECK_EXISTS([$1], [
        AC_MSG_RESULT([yes])
        DEPENDENCY_CFLAGS="$DEPENDENCY_CFLAGS $($PKG_CONFIG --cflags '$1')"
        m4_default([$3], [DEPENDENCY_LIBS])="$m4_default([$3], [DEPENDENCY_LIBS]) $($PKG_CONFIG --libs '$1')"
    ], [
        AC_MSG_RESULT([no])
        missing="$missing $2"
    ])
])
DEPENDENCY_CFLAGS=
DEPENDENCY_LIBS=
PROMPT_LIBS=
CRAWL_LIBS=
SERVE_LIBS=
PM_NEED([rocksdb], [librocksdb-dev])
PM_NEED([hwloc >= 2], [libhwloc-dev])
PM_NEED([libzstd], [libzstd-dev])
PM_NEED([zlib], [zlib1g-dev])
PM_NEED([libdeflate], [libdeflate-dev])
PM_NEED([simdjson >= 3], [libsimdjson-dev])
PM_NEED([icu-i18n], [libicu-dev])
PM_NEED([expat >= 2.4], [libexpat1-dev])
PM_NEED([ck], [libck-dev], [unlinked])
PM_NEED([libxxhash >= 0.8], [libxxhash-dev], [unlinked])
PM_NEED([libarchive], [libarchive-dev], [unlinked])
PM_NEED([yaz >= 5], [libyaz-dev], [unlinked])
AC_SEARCH_LIBS([dlopen], [dl])
PM_NEED([libedit], [libedit-dev], [PROMPT_LIBS])
PM_NEED([libcurl >= 7.68], [libcurl4-openssl-dev], [CRAWL_LIBS])
PM_NEED([expat], [libexpat1-dev], [CRAWL_LIBS])
PM_NEED([libisal], [libisal-dev], [CRAWL_LIBS])
PM_NEED([nettle], [nettle-dev], [CRAWL_LIBS])
PM_NEED([libmicrohttpd >= 0.9.71], [libmicrohttpd-dev], [SERVE_LIBS])
AC_CHECK_HEADER([simde/x86/sse2.h], [], [missing="$missing libsimde-dev"])
AC_CHECK_LIB([stemmer], [sb_stemmer_new], [AC_CHECK_HEADER([libstemmer.h])])
AS_IF([test "$ac_cv_header_libstemmer_h" != yes], [missing="$missing libstemmer-dev"])
AC_CHECK_HEADER([bzlib.h], [], [missing="$missing libbz2-dev"])
AC_CHECK_HEADER([snappy-c.h], [], [missing="$missing libsnappy-dev"])
DEPENDENCY_LIBS="$DEPENDENCY_LIBS -lbz2 -lsnappy -lstemmer -lm -pthread"
AC_SUBST([DEPENDENCY_CFLAGS])
AC_SUBST([DEPENDENCY_LIBS])
AC_SUBST([PROMPT_LIBS])
AC_SUBST([CRAWL_LIBS])
AC_SUBST([SERVE_LIBS])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([some of what Pressmark needs is missing. On Debian or Ubuntu:

    apt-get install$missing
])])

PKG_CHECK_MODULES([CUNIT], [cunit], [have_cunit=yes], [
    have_cunit=no
    AC_MSG_WARN([make check needs CUnit: apt-get install libcunit1-dev])
])
AM_CONDITIONAL([HAVE_CUNIT], [test "$have_cunit" = yes])

AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [do not build pressmark-mpi])], [], [with_mpi=check])
have_mpi=no
AS_IF([test "$with_mpi" != no], [PKG_CHECK_MODULES([MPI], [ompi-c], [have_mpi=yes], [:])])
AS_IF([test "$with_mpi$have_mpi" = yesno],
    [AC_MSG_ERROR([pressmark-mpi needs Open MPI: apt-get install libopenmpi-dev openmpi-bin])])
AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])

AC_CACHE_CHECK([whether functions can be compiled for several instruction sets], [pm_cv_clones],
    [AC_LINK_IFELSE([AC_LANG_PROGRAM(
        [[__attribute__((target_clones("arch=x86-64-v3", "default"))) static int f(void) { return 0; }]],
        [[return f();]])], [pm_cv_clones=yes], [pm_cv_clones=no])])
AS_IF([test "$pm_cv_clones" = yes],
    [AC_DEFINE([PM_HAVE_TARGET_CLONES], [1], [Kernels are chosen at run time.])])

dnl Under a prefix that the loader does not search, programs must be told where the library is.
AS_IF([test "$prefix" = /usr], [PC_RUNPATH=], [PC_RUNPATH=' -Wl,-rpath,${libdir}'])
AC_SUBST([PC_RUNPATH])

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile src/pressmark.pc])
AC_OUTPUT
