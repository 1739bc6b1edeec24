noinst_LTLIBRARIES += protocol/libprotocol.la
protocol_libprotocol_la_SOURCES = \
	protocol/array.h \
	protocol/buffer.c protocol/buffer.h \
	protocol/list.h \
	protocol/message.c protocol/message.h \
	protocol/outbox.c protocol/outbox.h \
	protocol/records.h \
	protocol/socket.c protocol/socket.h \
	protocol/text.c protocol/text.h \
	protocol/util.h \
	protocol/value.c protocol/value.h \
	protocol/wire.c protocol/wire.h
