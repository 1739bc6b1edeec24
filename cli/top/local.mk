if HAVE_NCURSES
cli_gpuc_SOURCES += \
	cli/top/history.h \
	cli/top/model.c cli/top/model.h \
	cli/top/screen.c cli/top/screen.h \
	cli/top/top.c \
	cli/top/view.c cli/top/view.h
cli_gpuc_CFLAGS += $(NCURSES_CFLAGS)
cli_gpuc_LDADD += $(NCURSES_LIBS)
endif
