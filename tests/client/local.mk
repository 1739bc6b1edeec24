check_PROGRAMS += tests/client/frame-test
TESTS += tests/client/frame-test
tests_client_frame_test_SOURCES = tests/client/frame-test.c
tests_client_frame_test_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_client_frame_test_LDADD = client/libgpuc.la $(CHECK_LIBS)
