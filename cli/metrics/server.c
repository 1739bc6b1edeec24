/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>

#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "cli/metrics/server.h"
#include "protocol/util.h"

#define CONNECTIONS_MAX 256U
#define CONNECTIONS_PER_HOST_MAX 64U
#define IDLE_TIMEOUT_S 30U

#define OPEN_METRICS "application/openmetrics-text"
#define PLAIN_TEXT "text/plain; charset=utf-8"

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
			       const char *body)
{
	struct MHD_Response *response = must(
		MHD_create_response_from_buffer(strlen(body), (void *)body, MHD_RESPMEM_MUST_COPY));

	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
	MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");

	enum MHD_Result result = MHD_queue_response(connection, status, response);

	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result respond_with_metrics(struct server *server,
					    struct MHD_Connection *connection)
{
	const char *accepted =
		MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_ACCEPT);
	bool open_metrics = accepted && strcasestr(accepted, OPEN_METRICS);
	autofree char *body = NULL;
	size_t size;
	FILE *stream = must(open_memstream(&body, &size));

	server->scrape(server->data, open_metrics, stream);
	if (fclose(stream) != 0)
		out_of_memory();
	return respond(connection, MHD_HTTP_OK,
		       open_metrics ? OPEN_METRICS "; version=1.0.0; charset=utf-8"
				    : "text/plain; version=0.0.4; charset=utf-8",
		       body);
}

/* Answering at the first call, before any body, makes the library close the connection after. */
static enum MHD_Result answer(void *server, struct MHD_Connection *connection, const char *path,
			      const char *method, const char *version, const char *upload,
			      size_t *upload_size, void **state)
{
	if (!streq(method, MHD_HTTP_METHOD_GET) && !streq(method, MHD_HTTP_METHOD_HEAD))
		return respond(connection, MHD_HTTP_METHOD_NOT_ALLOWED, PLAIN_TEXT, "Use GET.\n");
	if (streq(path, "/metrics"))
		return respond_with_metrics(server, connection);
	return respond(connection, streq(path, "/") ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND, PLAIN_TEXT,
		       "gpucd's metrics are at /metrics.\n");
}

static bool is_port(const char *text)
{
	return *text && !text[strspn(text, "0123456789")] && strtoul(text, NULL, 10) <= UINT16_MAX;
}

/* Cuts the text in place. The host is NULL for every interface. */
static void split_address(char *text, const char **host, const char **port)
{
	char *bracket = text[0] == '[' ? strchr(text, ']') : NULL;
	char *colon = strchr(bracket ? bracket : text, ':');

	*host = text + (bracket != NULL);
	*port = DEFAULT_PORT;
	if (!text[strspn(text, "0123456789")]) {
		*host = DEFAULT_HOST;
		*port = text;
	} else if (colon && !strchr(colon + 1, ':')) {
		*colon = '\0';
		*port = colon + 1;
	}
	if (bracket)
		*bracket = '\0';
	if (!*text)
		*host = NULL;
}

static int listen_at(const struct addrinfo *address)
{
	autoclose int fd =
		socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) < 0 ||
	    bind(fd, address->ai_addr, address->ai_addrlen) < 0 || listen(fd, SOMAXCONN) < 0)
		return -errno;
	return take_fd(&fd);
}

static void announce(int fd)
{
	struct sockaddr_storage address = { 0 };
	socklen_t size = sizeof(address);
	char host[NI_MAXHOST], port[NI_MAXSERV];

	if (getsockname(fd, (struct sockaddr *)&address, &size) < 0 ||
	    getnameinfo((struct sockaddr *)&address, size, host, sizeof(host), port, sizeof(port),
			NI_NUMERICHOST | NI_NUMERICSERV) != 0)
		return;
	print_error(address.ss_family == AF_INET6 ? "serving http://[%s]:%s/metrics"
						  : "serving http://%s:%s/metrics",
		    host, port);
}

int server_start(struct server *server, const char *address)
{
	struct addrinfo hints = { .ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM }, *found;
	autofree char *text = text_cleaned(address);
	const char *host, *port;

	split_address(text, &host, &port);
	if (!is_port(port))
		return print_error("--listen takes HOST:PORT, with a port up to 65535, not '%s'",
				   address);

	int r = getaddrinfo(host, port, &hints, &found);

	if (r != 0)
		return print_error("cannot listen at %s: %s", address, gai_strerror(r));

	int fd = -EADDRNOTAVAIL;

	for (const struct addrinfo *next = found; next && fd < 0 && fd != -EADDRINUSE;
	     next = next->ai_next)
		fd = listen_at(next);
	freeaddrinfo(found);
	if (fd < 0)
		return print_error("cannot listen at %s: %s", address, strerror(-fd));

	server->http = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, answer, server,
					MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT,
					CONNECTIONS_MAX, MHD_OPTION_PER_IP_CONNECTION_LIMIT,
					CONNECTIONS_PER_HOST_MAX, MHD_OPTION_CONNECTION_TIMEOUT,
					IDLE_TIMEOUT_S, MHD_OPTION_END);
	if (!server->http)
		return print_error("cannot start the HTTP server: %s", strerror(errno));
	announce(fd);
	return EXIT_SUCCESS;
}

void server_stop(struct server *server)
{
	if (server->http)
		MHD_stop_daemon(server->http);
}

int server_get_fd(const struct server *server)
{
	return MHD_get_daemon_info(server->http, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

int server_get_timeout_ms(const struct server *server)
{
	MHD_UNSIGNED_LONG_LONG ms;

	return MHD_get_timeout(server->http, &ms) == MHD_YES ? (int)MIN(ms, INT32_MAX) : -1;
}

void server_dispatch(struct server *server)
{
	MHD_run(server->http);
}
