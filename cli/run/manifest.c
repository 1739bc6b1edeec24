/* SPDX-License-Identifier: MIT */
#include <yajl/yajl_tree.h>

#include "cli/base/memory.h"
#include "cli/base/print.h"
#include "cli/run/manifest.h"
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

static char *find_in(const char *directory, int bits)
{
	autofree char *path =
		text_printf("%s/vulkan/implicit_layer.d/gpuc-%d.json", directory, bits);

	return access(path, R_OK) == 0 ? must(strdup(path)) : NULL;
}

/* The order is that of "Linux Layer Discovery" in the loader's LoaderLayerInterface.md. */
char *manifest_find(int bits)
{
	autofree char *config = text_printf("%s/.config", variable_or("HOME", ""));
	autofree char *data = text_printf("%s/.local/share", variable_or("HOME", ""));
	autofree char *all = text_printf("%s:%s:/etc:%s:%s", variable_or("XDG_CONFIG_HOME", config),
					 variable_or("XDG_CONFIG_DIRS", "/etc/xdg"),
					 variable_or("XDG_DATA_HOME", data),
					 variable_or("XDG_DATA_DIRS", DEFAULT_DATA_DIRS));
	char *rest = all, *path = NULL;

	while (rest && !path)
		path = find_in(strsep(&rest, ":"), bits);
	return path;
}

char *manifest_read_library(const char *manifest)
{
	const char *keys[] = { "layer", "library_path", NULL };
	FILE *file = fopen(manifest, "re");
	autofree char *text = NULL;
	size_t size = 0;

	if (!file)
		return NULL;

	yajl_val root =
		getdelim(&text, &size, '\0', file) > 0 ? yajl_tree_parse(text, NULL, 0) : NULL;
	yajl_val path = root ? yajl_tree_get(root, keys, yajl_t_string) : NULL;
	char *library = path ? must(strdup(path->u.string)) : NULL;

	yajl_tree_free(root);
	fclose(file);
	return library;
}
