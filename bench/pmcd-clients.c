/* SPDX-License-Identifier: MIT */
/*
 * Usage: pmcd-clients PMCD-PID SOCKET CLIENTS ROUNDS ROUNDS-A-SECOND
 * Prints the CPU microseconds that Performance Co-Pilot's daemon spends on one fetch of 16 values.
 */
#include <pcp/pmapi.h>

#include "bench/measure.h"

#define CLIENTS_MAX 256

static const char *names[] = {
	"sample.long.one",   "sample.long.ten",   "sample.long.hundred",   "sample.long.million",
	"sample.ulong.one",  "sample.ulong.ten",  "sample.ulong.hundred",  "sample.ulong.million",
	"sample.double.one", "sample.double.ten", "sample.double.hundred", "sample.double.million",
	"sample.float.one",  "sample.float.ten",  "sample.float.hundred",  "sample.float.million",
};

static int check(int r)
{
	if (r < 0)
		errx(EXIT_FAILURE, "%s", pmErrStr(r));
	return r;
}

int main(int argc, char **argv)
{
	if (argc != 6)
		errx(EXIT_FAILURE, "usage: PMCD-PID SOCKET CLIENTS ROUNDS ROUNDS-A-SECOND");

	pid_t server = (pid_t)strtoul(argv[1], NULL, 10);
	uint64_t clients = MIN(strtoul(argv[3], NULL, 10), CLIENTS_MAX);
	uint64_t rounds = strtoul(argv[4], NULL, 10), rate = strtoul(argv[5], NULL, 10);
	int contexts[CLIENTS_MAX];
	pmID ids[ARRAY_LENGTH(names)];
	char host[256];

	snprintf(host, sizeof(host), "unix:%s", argv[2]);
	for (uint64_t i = 0; i < clients; i++)
		contexts[i] = check(pmNewContext(PM_CONTEXT_HOST, host));
	check(pmLookupName(ARRAY_LENGTH(names), names, ids));

	uint64_t cpu = cpu_time_of(server), start = now_ns();

	for (uint64_t i = 0; i < rounds * clients; i++) {
		pmResult *result;

		if (i % clients == 0)
			sleep_until(start + i / clients * NS_PER_S / rate);
		check(pmUseContext(contexts[i % clients]));
		check(pmFetch(ARRAY_LENGTH(ids), ids, &result));
		if (check(result->vset[0]->numval) != 1)
			errx(EXIT_FAILURE, "the agent gave no value");
		pmFreeResult(result);
	}
	printf("%.3f\n", (double)(cpu_time_of(server) - cpu) / 1e3 / (double)(rounds * clients));
	return 0;
}
