# All that needs no large library. A program takes only the objects that it calls.
noinst_LTLIBRARIES += cli/libcli.la
cli_libcli_la_SOURCES = \
	cli/base/command.c cli/base/command.h \
	cli/base/decimal.c cli/base/decimal.h \
	cli/base/memory.c cli/base/memory.h \
	cli/base/names.c cli/base/names.h \
	cli/base/output.c cli/base/output.h \
	cli/base/print.c cli/base/print.h \
	cli/base/statistics.c cli/base/statistics.h \
	cli/base/table.c cli/base/table.h \
	cli/base/units.c cli/base/units.h \
	cli/base/writer.c cli/base/writer.h \
	cli/compare/compare.c \
	cli/compare/comparison.c cli/compare/comparison.h \
	cli/compare/noise.c cli/compare/noise.h \
	cli/export/csv.c \
	cli/export/export.c cli/export/export.h \
	cli/export/presentmon.c \
	cli/export/trace.c \
	cli/heatmap/heatmap.h \
	cli/heatmap/terminal.c \
	cli/live/connect.c cli/live/connect.h \
	cli/live/listing.c cli/live/listing.h \
	cli/live/live.c cli/live/live.h \
	cli/live/monitor.c cli/live/monitor.h \
	cli/live/recorder.c cli/live/recorder.h \
	cli/live/regions.c cli/live/regions.h \
	cli/live/usage.c cli/live/usage.h \
	cli/live/waiting.c cli/live/waiting.h \
	cli/recordings/analysis.c cli/recordings/analysis.h \
	cli/recordings/catalogue.c cli/recordings/catalogue.h \
	cli/recordings/fields.c cli/recordings/fields.h \
	cli/recordings/gallery.c cli/recordings/gallery.h \
	cli/recordings/lines.c cli/recordings/lines.h \
	cli/recordings/parser.c cli/recordings/parser.h \
	cli/recordings/passes.c cli/recordings/passes.h \
	cli/recordings/recording.c cli/recordings/recording.h \
	cli/recordings/stutters.c cli/recordings/stutters.h \
	cli/recordings/track.c cli/recordings/track.h \
	cli/report/findings.c \
	cli/report/json.c \
	cli/report/page.c \
	cli/report/report.c cli/report/report.h \
	cli/report/text.c \
	cli/run/child.c cli/run/child.h \
	cli/run/manifest.c cli/run/manifest.h \
	cli/run/pause.c \
	cli/run/run.c \
	cli/run/summary.c cli/run/summary.h
nodist_cli_libcli_la_SOURCES = cli/report/page-files.c
cli_libcli_la_CFLAGS = $(AM_CFLAGS) $(YAJL_CFLAGS)
cli_libcli_la_LIBADD = client/libgpuc.la $(YAJL_LIBS) -lm

bin_PROGRAMS += cli/gpuc
cli_gpuc_SOURCES = cli/catalogue.c cli/doctor.c cli/frames.c cli/main.c cli/processes.c cli/sample.c
cli_gpuc_LDADD = cli/libcli.la

pkglibexec_PROGRAMS += cli/gpuc-heatmap
cli_gpuc_heatmap_SOURCES = cli/heatmap/heatmap.c
cli_gpuc_heatmap_CFLAGS = $(AM_CFLAGS) $(CAIRO_CFLAGS)
cli_gpuc_heatmap_LDADD = cli/libcli.la $(CAIRO_LIBS)
if HAVE_CAIRO
cli_gpuc_heatmap_SOURCES += cli/heatmap/png.c
endif

if HAVE_NCURSES
pkglibexec_PROGRAMS += cli/gpuc-top
endif
cli_gpuc_top_SOURCES = \
	cli/top/history.h \
	cli/top/model.c cli/top/model.h \
	cli/top/processes.c cli/top/processes.h \
	cli/top/screen.c cli/top/screen.h \
	cli/top/top.c \
	cli/top/view.c cli/top/view.h
cli_gpuc_top_CFLAGS = $(AM_CFLAGS) $(NCURSES_CFLAGS)
cli_gpuc_top_LDADD = cli/libcli.la $(NCURSES_LIBS)

dist_man_MANS = docs/man/gpuc.1 docs/man/gpucd.8

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
dist_bashcompletion_DATA = cli/completion/bash/gpuc
dist_zshcompletion_DATA = cli/completion/zsh/_gpuc

include cli/report/local.mk

include cli/metrics/local.mk
