lib_LTLIBRARIES += client/libgpuc.la
client_libgpuc_la_SOURCES = \
	client/call.c client/call.h \
	client/client.c client/client.h \
	client/event.c client/event.h \
	client/marker.c \
	client/names.c \
	client/regions.c client/regions.h \
	client/request.c client/request.h \
	client/session.c client/session.h \
	client/snapshot.c client/snapshot.h \
	protocol/frame.c protocol/frame.h protocol/frame-fields.c \
	protocol/frame-values.c protocol/frame-values.h \
	protocol/json.c protocol/json.h \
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

check_PROGRAMS += client/examples/frames client/examples/marks client/examples/sensors
client_examples_frames_SOURCES = client/examples/frames.c
client_examples_frames_LDADD = client/libgpuc.la
client_examples_marks_SOURCES = client/examples/marks.c
client_examples_marks_LDADD = client/libgpuc.la
client_examples_sensors_SOURCES = client/examples/sensors.c
client_examples_sensors_LDADD = client/libgpuc.la
