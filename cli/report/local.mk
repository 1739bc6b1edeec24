# The page is compiled in, as three strings.
page_scripts = cli/report/page-parts.js cli/report/page-charts.js cli/report/page.js
page_files = cli/report/page.html cli/report/page.css $(page_scripts)

cli/report/page-files.c: $(page_files)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && ( cd $(srcdir) && \
		embed() { \
			echo "const char $$1[] =" && shift && \
			$(SED) -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' "$$@" && echo ';'; \
		} && \
		embed page_html cli/report/page.html && \
		embed page_css cli/report/page.css && \
		embed page_js $(page_scripts) ) > $@.tmp && mv $@.tmp $@

CLEANFILES += cli/report/page-files.c
EXTRA_DIST += $(page_files)
