/* SPDX-License-Identifier: MIT */
/* The loader's way into the layer, and the layer's way to the next. */
#include "layer/device.h"

struct hook {
	const char *name, *alias;
	PFN_vkVoidFunction function;
};

#define HOOK_ROW(name, suffix) { "vk" #name, "vk" #name #suffix, (PFN_vkVoidFunction)hook_##name },

static const struct hook instance_hooks[] = { INSTANCE_HOOKS(HOOK_ROW){ 0 } };
static const struct hook device_hooks[] = { DEVICE_HOOKS(HOOK_ROW){ 0 } };

/* The alias comes first: it is there only if it is enabled, which is not so of the core name. */
#define LOAD(name, suffix)                                                                         \
	functions->name = (PFN_vk##name)get(handle, "vk" #name #suffix);                           \
	if (!functions->name)                                                                      \
		functions->name = (PFN_vk##name)get(handle, "vk" #name);

void instance_functions_load(struct instance_functions *functions, VkInstance handle,
			     PFN_vkGetInstanceProcAddr get)
{
	functions->GetInstanceProcAddr = get;
	INSTANCE_HOOKS(LOAD)
	INSTANCE_CALLS(LOAD)
}

void device_functions_load(struct device_functions *functions, VkDevice handle,
			   PFN_vkGetDeviceProcAddr get)
{
	functions->GetDeviceProcAddr = get;
	DEVICE_HOOKS(LOAD)
	DEVICE_CALLS(LOAD)
}

#define RETURN_IF_NAMED(member, suffix)                                                            \
	if (streq(name, "vk" #member))                                                             \
		return (PFN_vkVoidFunction)functions->member;

PFN_vkVoidFunction next_instance_function(VkInstance handle, const char *name)
{
	const struct instance_functions *functions = &instance_of(handle)->vk;

	INSTANCE_CALLS(RETURN_IF_NAMED)
	return functions->GetInstanceProcAddr(handle, name);
}

/* A function that the next layer lacks stays missing. */
static PFN_vkVoidFunction hook_or(const struct hook *hook, const char *name,
				  PFN_vkVoidFunction next)
{
	for (; next && hook->name; hook++)
		if (streq(name, hook->name) || streq(name, hook->alias))
			return hook->function;
	return next;
}

static VKAPI_ATTR PFN_vkVoidFunction get_device_function(VkDevice handle, const char *name)
{
	if (streq(name, "vkGetDeviceProcAddr"))
		return (PFN_vkVoidFunction)get_device_function;
	return hook_or(device_hooks, name, device_of(handle)->vk.GetDeviceProcAddr(handle, name));
}

static VKAPI_ATTR PFN_vkVoidFunction get_instance_function(VkInstance handle, const char *name)
{
	if (streq(name, "vkGetInstanceProcAddr"))
		return (PFN_vkVoidFunction)get_instance_function;
	if (streq(name, "vkGetDeviceProcAddr"))
		return (PFN_vkVoidFunction)get_device_function;
	if (streq(name, "vkCreateInstance"))
		return (PFN_vkVoidFunction)hook_CreateInstance;
	if (streq(name, "vkCreateDevice"))
		return (PFN_vkVoidFunction)hook_CreateDevice;

	struct instance *instance = handle ? instance_of(handle) : NULL;

	if (!instance)
		return NULL;

	PFN_vkVoidFunction next = instance->vk.GetInstanceProcAddr(handle, name);

	/* The loader asks here for the commands of VK_EXT_debug_utils. */
	return hook_or(device_hooks, name, hook_or(instance_hooks, name, next));
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
	if (pVersionStruct->loaderLayerInterfaceVersion < 2)
		return VK_ERROR_INITIALIZATION_FAILED;
	pVersionStruct->loaderLayerInterfaceVersion = 2;
	pVersionStruct->pfnGetInstanceProcAddr = get_instance_function;
	pVersionStruct->pfnGetDeviceProcAddr = get_device_function;
	pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
	return VK_SUCCESS;
}
