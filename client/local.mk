lib_LTLIBRARIES += client/libgpuc.la
client_libgpuc_la_SOURCES = \
	client/names.c \
	protocol/mark.h
client_libgpuc_la_LIBADD = protocol/libprotocol.la
client_libgpuc_la_LDFLAGS = -version-info 0:0:0 -no-undefined \
	-Wl,--version-script=$(srcdir)/client/libgpuc.sym
EXTRA_client_libgpuc_la_DEPENDENCIES = client/libgpuc.sym

pkgconfig_DATA = client/gpuc.pc
client/gpuc.pc: client/gpuc.pc.in Makefile
	$(substitute)

CLEANFILES += client/gpuc.pc
EXTRA_DIST += client/gpuc.pc.in client/libgpuc.sym
