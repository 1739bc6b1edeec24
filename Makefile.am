# One non-recursive build. Each folder lists its own targets in local.mk.

ACLOCAL_AMFLAGS = -I build-aux

AM_CPPFLAGS = -include config.h -I$(top_srcdir) -I$(top_srcdir)/include \
	-DBINDIR='"$(bindir)"' -DDATADIR='"$(datadir)"' -DSYSCONFDIR='"$(sysconfdir)"' \
	-DPKGLIBEXECDIR='"$(pkglibexecdir)"'
AM_CFLAGS = -std=gnu11 -fvisibility=hidden $(WARNING_CFLAGS)

include_HEADERS = include/gpuc.h

bin_PROGRAMS =
pkglibexec_PROGRAMS =
lib_LTLIBRARIES =
noinst_PROGRAMS =
noinst_LTLIBRARIES =
noinst_DATA =
check_PROGRAMS =
check_LTLIBRARIES =
check_DATA =
TESTS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = CHANGELOG.md LICENSE docs scripts

# configure leaves ${prefix} unexpanded, so templates that hold paths are filled in here.
substitute = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(SED) \
	-e 's|@bindir[@]|$(bindir)|g' -e 's|@libdir[@]|$(libdir)|g' \
	-e 's|@includedir[@]|$(includedir)|g' \
	-e 's|@datadir[@]|$(datadir)|g' -e 's|@sysconfdir[@]|$(sysconfdir)|g' \
	-e 's|@pkglibexecdir[@]|$(pkglibexecdir)|g' -e 's|@VERSION[@]|$(VERSION)|g' \
	$(srcdir)/$@.in > $@

# All that programs of a second architecture need.
.PHONY: install-libraries
install-libraries: install-libLTLIBRARIES install-layerLTLIBRARIES install-layer_manifestDATA

include protocol/local.mk

include counters/local.mk

include client/local.mk

include layer/local.mk

include daemon/local.mk

include daemon/bus/local.mk

include daemon/probes/local.mk

include cli/local.mk

include dbus/local.mk

include systemd/local.mk

include debian/local.mk

include tests/local.mk

include bench/local.mk
