AC_PREREQ([2.69])
AC_INIT([tracepeak], [1.2.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects serial-tests tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
AC_SEARCH_LIBS([floor], [m])
# Where GNU libiconv's header comes first, as under conda, the C library's iconv does not serve.
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <iconv.h>]], [[return iconv_close(iconv_open("", ""));]])],
               [], [LIBS="-liconv $LIBS"])

m4_ifndef([PKG_CHECK_MODULES], [m4_fatal([pkg-config is missing; install it and run autoreconf -i again])])
PKG_CHECK_MODULES([READ], [yajl >= 2.1 libisal libzstd glib-2.0 >= 2.56])
PKG_CHECK_MODULES([DRAW], [plplot >= 5.13 cairo >= 1.16 pangocairo libpng])
# Only `make check` needs cmocka, so it may be installed later.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [CMOCKA_LIBS=-lcmocka])

versions=
for library in yajl plplot cairo pangocairo libpng libisal libzstd; do
    versions="${versions:+$versions, }$library $($PKG_CONFIG --modversion $library)"
done
AC_DEFINE_UNQUOTED([LIBRARY_VERSIONS], ["$versions"], [What --version names.])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make the strict warnings on src/ errors])])
# Constants are written as enums, which Clang's -Wconversion would not let meet a double.
STRICT_CFLAGS="-Wall -Wextra -Wconversion -Wno-enum-float-conversion -Wshadow -Wstrict-prototypes -Wvla"
AS_IF([test "$enable_werror" = yes], [STRICT_CFLAGS="$STRICT_CFLAGS -Werror"])
AC_SUBST([STRICT_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
