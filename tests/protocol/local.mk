PROTOCOL_TESTS = tests/protocol/test-message tests/protocol/test-socket tests/protocol/test-text
check_PROGRAMS += $(PROTOCOL_TESTS)
TESTS += $(PROTOCOL_TESTS)

tests_protocol_test_message_SOURCES = tests/protocol/message.c
tests_protocol_test_message_LDADD = protocol/libprotocol.la $(CHECK_LIBS)

tests_protocol_test_socket_SOURCES = tests/protocol/socket.c
tests_protocol_test_socket_LDADD = protocol/libprotocol.la $(CHECK_LIBS)

tests_protocol_test_text_SOURCES = tests/protocol/text.c
tests_protocol_test_text_LDADD = protocol/libprotocol.la $(CHECK_LIBS)
