/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "cli/base/print.h"
#include "cli/run/child.h"
#include "protocol/util.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

static const int passed_on[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };

static pid_t child;
static void (*notify_ended)(void);

/* It stays a zombie until child_wait(), so its pid cannot become another's. */
static bool has_ended(void)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid;
}

static void handle_signal(int number, siginfo_t *info, void *context)
{
	int saved = errno;

	/* A key such as Ctrl-C has reached the whole process group already. */
	bool from_keyboard = info->si_code == SI_KERNEL && number != SIGHUP;

	if (has_ended())
		notify_ended();
	else if (number != SIGCHLD && !from_keyboard && info->si_pid != child)
		kill(child, number);
	errno = saved;
}

static void catch_signals(void)
{
	struct sigaction action = { .sa_sigaction = handle_signal,
				    .sa_flags = SA_SIGINFO | SA_RESTART };

	for (size_t i = 0; i < ARRAY_LENGTH(passed_on); i++)
		sigaction(passed_on[i], &action, NULL);
	sigaction(SIGCHLD, &action, NULL);

	/* A recording that cannot be written is no reason to abandon the program. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

static _Noreturn void become(char **command, const sigset_t *mask, int error_fd)
{
	sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(command[0], command);

	int error = errno;

	_exit(write(error_fd, &error, sizeof(error)) < 0 ? EXIT_WRAPPER_FAILED : EXIT_CANNOT_RUN);
}

/* Forks before it changes any signal, so that the program inherits them as we did. */
static int spawn(char **command)
{
	int errors[2], error = 0;
	sigset_t all, usual;

	if (pipe2(errors, O_CLOEXEC) < 0)
		return -errno;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &usual);

	/* Were it ignored, the exit status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	child = fork();
	if (child == 0)
		become(command, &usual, errors[1]);
	if (child < 0)
		error = errno;
	close(errors[1]);
	if (child > 0 && read(errors[0], &error, sizeof(error)) > 0)
		waitpid(child, NULL, 0);
	close(errors[0]);

	if (!error)
		catch_signals();
	sigdelset(&usual, SIGCHLD);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return -error;
}

int child_start(char **command, void (*when_ended)(void))
{
	notify_ended = when_ended;

	int r = spawn(command);

	if (r == 0)
		return EXIT_SUCCESS;
	print_error("cannot run %s: %s", command[0], strerror(-r));
	return r == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int child_wait(void)
{
	int status = 0;

	waitid(P_PID, (id_t)child, &(siginfo_t){ 0 }, WEXITED | WNOWAIT);
	for (size_t i = 0; i < ARRAY_LENGTH(passed_on); i++)
		signal(passed_on[i], SIG_DFL);
	signal(SIGCHLD, SIG_DFL);
	waitpid(child, &status, 0);
	return status;
}

/* A shell stops a loop for a command that died of Ctrl-C, but not for one that exited. */
int child_end_alike(int wait_status)
{
	if (!WIFSIGNALED(wait_status))
		return WEXITSTATUS(wait_status);

	/* A core of ours would hide the program's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(WTERMSIG(wait_status), SIG_DFL);
	raise(WTERMSIG(wait_status));
	return 128 + WTERMSIG(wait_status);
}
