AC_INIT([gpucd], [0.1.0])
AC_CONFIG_SRCDIR([include/gpuc.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_SED
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

PKG_CHECK_MODULES([VULKAN], [vulkan >= 1.3.239])
PKG_CHECK_MODULES([SYSTEMD], [libsystemd >= 246])
PKG_CHECK_MODULES([UV], [libuv >= 1.40])
PKG_CHECK_MODULES([DRM], [libdrm])
PKG_CHECK_MODULES([AMDGPU], [libdrm_amdgpu])
PKG_CHECK_MODULES([YAJL], [yajl >= 2.1])
PKG_CHECK_MODULES([INIH], [inih])
PKG_CHECK_MODULES([CHECK], [check >= 0.15])

PKG_HAVE_DEFINE_WITH_MODULES([CAIRO], [cairo-png fontconfig], [pictures from gpuc heatmap])
PKG_HAVE_DEFINE_WITH_MODULES([NCURSES], [ncursesw], [gpuc top])
PKG_HAVE_DEFINE_WITH_MODULES([MICROHTTPD], [libmicrohttpd >= 0.9.71], [gpuc metrics])

AC_ARG_WITH([systemdsystemunitdir],
	[AS_HELP_STRING([--with-systemdsystemunitdir=DIR], [units @<:@PREFIX/lib/systemd/system@:>@])],
	[], [with_systemdsystemunitdir='${prefix}/lib/systemd/system'])
AC_SUBST([systemdsystemunitdir], [$with_systemdsystemunitdir])
AS_IF([test "$prefix $sysconfdir" = '/usr ${prefix}/etc'], [sysconfdir=/etc])

dnl A 32-bit and a 64-bit layer are installed side by side, so they need different names.
AC_CHECK_SIZEOF([void *])
AC_SUBST([POINTER_BITS], [$((8 * ac_cv_sizeof_void_p))])

dnl Only the tests' Vulkan program needs these. Without it, the tests that use it are skipped.
AC_CHECK_PROGS([GLSLANG], [glslangValidator glslang])
PKG_CHECK_MODULES([XCB], [xcb], [have_xcb=yes], [have_xcb=no])
AM_CONDITIONAL([HAVE_WORKLOAD], [test -n "$GLSLANG" && test "$have_xcb" = yes])

PKG_HAVE_WITH_MODULES([PCP], [libpcp], [the benchmark of Performance Co-Pilot])

AC_ARG_ENABLE([fuzzers], [AS_HELP_STRING([--enable-fuzzers], [build the libFuzzer targets])])
AM_CONDITIONAL([FUZZERS], [test "$enable_fuzzers" = yes])

AC_ARG_WITH([cupti],
	[AS_HELP_STRING([--with-cupti@<:@=DIR@:>@],
		[NVIDIA's hardware counters, with the CUDA toolkit in DIR @<:@if found@:>@])],
	[], [with_cupti=check])
AS_CASE([$with_cupti], [no], [cuda_dirs=], [yes|check], [cuda_dirs='/usr/local/cuda /opt/cuda /usr'],
	[cuda_dirs=$with_cupti])
AC_MSG_CHECKING([for CUPTI with PM sampling])
cupti_dir=no
for cuda in $cuda_dirs; do
	for dir in "$cuda" "$cuda/extras/CUPTI"; do
		AS_IF([test "$cupti_dir" = no && test -f "$dir/include/cupti_pmsampling.h"],
			[cupti_dir=$dir cuda_dir=$cuda])
	done
done
AC_MSG_RESULT([$cupti_dir])
AS_CASE([$cupti_dir:$with_cupti], [no:no|no:check|/usr:*], [],
	[no:*], [AC_MSG_ERROR([cupti_pmsampling.h, from CUDA 12.6 or later, is not in $cuda_dirs])],
	[cupti_libdir=$cupti_dir/lib64
	test -d "$cupti_libdir" || cupti_libdir=$cupti_dir/lib
	AC_SUBST([CUPTI_LIBRARY_PREFIX], ["$cupti_libdir/"])
	AC_SUBST([CUPTI_CPPFLAGS], ["-isystem $cupti_dir/include -isystem $cuda_dir/include"])
	AC_SUBST([CUPTI_LDFLAGS], ["-Wl,--enable-new-dtags,-rpath,$cupti_libdir"])])
AM_CONDITIONAL([HAVE_CUPTI], [test "$cupti_dir" != no])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wno-psabi -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
-Wundef -Wvla -Wwrite-strings -Wpointer-arith -Wimplicit-fallthrough -Wno-unused-parameter \
-Wno-missing-field-initializers"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_CONFIG_FILES([tests/env], [chmod +x tests/env])
AC_OUTPUT
