/* SPDX-License-Identifier: MIT */
#include <glob.h>

#include "cli/manifest.h"
#include "cli/print.h"
#include "protocol/util.h"

#define DEFAULT_DATA_DIRS "/usr/local/share:/usr/share"

static const char *variable_or(const char *name, const char *fallback)
{
	const char *value = getenv(name);

	return value && *value ? value : fallback;
}

void manifest_make_findable(void)
{
	const char *directories = variable_or("XDG_DATA_DIRS", DEFAULT_DATA_DIRS);
	autofree char *enclosed = text_printf(":%s:", directories);
	autofree char *extended = text_printf("%s:%s", directories, DATADIR);

	if (!strstr(enclosed, ":" DATADIR ":"))
		setenv("XDG_DATA_DIRS", extended, true);
}

static char *find_in(const char *directory)
{
	autofree char *pattern = text_printf("%s/vulkan/implicit_layer.d/*gpuc*.json", directory);
	glob_t found;

	if (glob(pattern, 0, NULL, &found) != 0)
		return NULL;

	char *path = must(strdup(found.gl_pathv[0]));

	globfree(&found);
	return path;
}

/* The order is that of "Linux Layer Discovery" in the loader's LoaderLayerInterface.md. */
char *manifest_find(void)
{
	autofree char *config = text_printf("%s/.config", variable_or("HOME", ""));
	autofree char *data = text_printf("%s/.local/share", variable_or("HOME", ""));
	autofree char *all = text_printf("%s:%s:/etc:%s:%s", variable_or("XDG_CONFIG_HOME", config),
					 variable_or("XDG_CONFIG_DIRS", "/etc/xdg"),
					 variable_or("XDG_DATA_HOME", data),
					 variable_or("XDG_DATA_DIRS", DEFAULT_DATA_DIRS));
	char *rest = all, *path = NULL;

	while (rest && !path)
		path = find_in(strsep(&rest, ":"));
	return path;
}
