bin_PROGRAMS += cli/gpuc
cli_gpuc_SOURCES = \
	cli/command.c cli/command.h \
	cli/main.c \
	cli/print.c cli/print.h \
	cli/table.c cli/table.h \
	cli/units.c cli/units.h
cli_gpuc_CFLAGS = $(AM_CFLAGS)
cli_gpuc_LDADD = client/libgpuc.la
