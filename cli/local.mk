bin_PROGRAMS += cli/gpuc
cli_gpuc_SOURCES = \
	cli/catalogue.c \
	cli/child.c cli/child.h \
	cli/command.c cli/command.h \
	cli/connect.c cli/connect.h \
	cli/doctor.c \
	cli/frames.c \
	cli/listing.c cli/listing.h \
	cli/live.c cli/live.h \
	cli/main.c \
	cli/manifest.c cli/manifest.h \
	cli/monitor.c cli/monitor.h \
	cli/names.c cli/names.h \
	cli/pause.c \
	cli/print.c cli/print.h \
	cli/processes.c \
	cli/recorder.c cli/recorder.h \
	cli/regions.c cli/regions.h \
	cli/run.c \
	cli/sample.c \
	cli/statistics.c cli/statistics.h \
	cli/summary.c cli/summary.h \
	cli/table.c cli/table.h \
	cli/units.c cli/units.h \
	cli/usage.c cli/usage.h \
	cli/waiting.c cli/waiting.h
cli_gpuc_CFLAGS = $(AM_CFLAGS) $(YAJL_CFLAGS)
cli_gpuc_LDADD = client/libgpuc.la $(YAJL_LIBS) -lm

dist_man_MANS = docs/man/gpuc.1 docs/man/gpucd.8

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
dist_bashcompletion_DATA = cli/completion/bash/gpuc
dist_zshcompletion_DATA = cli/completion/zsh/_gpuc

include cli/recordings/local.mk

include cli/top/local.mk

include cli/metrics/local.mk
