/* SPDX-License-Identifier: MIT */
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

#include "protocol/socket.h"
#include "protocol/util.h"
#include "tests/suite.h"

static void expect_path(const char *runtime_directory, const char *expected_folder)
{
	char path[SOCKET_PATH_SIZE];

	setenv("XDG_RUNTIME_DIR", runtime_directory, true);
	ck_assert_int_eq(socket_user_path(path), 0);
	ck_assert_msg(has_prefix(path, expected_folder), "%s is not in %s", path, expected_folder);
}

START_TEST(only_a_runtime_directory_of_our_own_holds_the_socket)
{
	char directory[] = "/tmp/gpuc-test-XXXXXX", fallback[32];

	snprintf(fallback, sizeof(fallback), "/tmp/gpuc-%u/socket", geteuid());
	ck_assert(mkdtemp(directory));
	expect_path(directory, directory);
	expect_path(".", fallback);

	/* Only root can give a folder away, and anyone else has root's to try. */
	expect_path(chown(directory, geteuid() + 1, (gid_t)-1) == 0 ? directory : "/", fallback);
	chmod(directory, 01777);
	expect_path(directory, directory);

	rmdir(directory);
	expect_path(directory, fallback);
}
END_TEST

TEST_MAIN("socket", only_a_runtime_directory_of_our_own_holds_the_socket)
