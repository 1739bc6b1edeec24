recording_sources = \
	cli/recordings/analysis.c cli/recordings/analysis.h \
	cli/recordings/array.h \
	cli/recordings/catalogue.c cli/recordings/catalogue.h \
	cli/recordings/comparison.c cli/recordings/comparison.h \
	cli/recordings/export.h \
	cli/recordings/export-csv.c \
	cli/recordings/export-presentmon.c \
	cli/recordings/export-trace.c \
	cli/recordings/fields.c cli/recordings/fields.h \
	cli/recordings/findings.c \
	cli/recordings/gallery.c cli/recordings/gallery.h \
	cli/recordings/heatmap.h cli/recordings/heatmap-text.c \
	cli/recordings/lines.c cli/recordings/lines.h \
	cli/recordings/noise.c cli/recordings/noise.h \
	cli/recordings/output.c cli/recordings/output.h \
	cli/recordings/parser.c cli/recordings/parser.h \
	cli/recordings/passes.c cli/recordings/passes.h \
	cli/recordings/recording.c cli/recordings/recording.h \
	cli/recordings/report.h \
	cli/recordings/report-json.c \
	cli/recordings/report-page.c \
	cli/recordings/report-text.c \
	cli/recordings/stutters.c cli/recordings/stutters.h \
	cli/recordings/track.c cli/recordings/track.h \
	cli/recordings/writer.c cli/recordings/writer.h
cli_gpuc_SOURCES += $(recording_sources) \
	cli/recordings/compare.c cli/recordings/export.c cli/recordings/heatmap.c cli/recordings/report.c
nodist_cli_gpuc_SOURCES = cli/recordings/page-files.c

if HAVE_CAIRO
cli_gpuc_SOURCES += cli/recordings/heatmap-png.c
cli_gpuc_CFLAGS += $(CAIRO_CFLAGS)
cli_gpuc_LDADD += $(CAIRO_LIBS)
endif

page_scripts = cli/recordings/page-parts.js cli/recordings/page-charts.js cli/recordings/page.js
page_files = cli/recordings/page.html cli/recordings/page.css $(page_scripts)

cli/recordings/page-files.c: $(page_files)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && ( cd $(srcdir) && \
		embed() { \
			echo "const char $$1[] =" && shift && \
			$(SED) -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' "$$@" && echo ';'; \
		} && \
		embed page_html cli/recordings/page.html && \
		embed page_css cli/recordings/page.css && \
		embed page_js $(page_scripts) ) > $@.tmp && mv $@.tmp $@

CLEANFILES += cli/recordings/page-files.c
EXTRA_DIST += $(page_files)
