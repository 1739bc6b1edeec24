/* SPDX-License-Identifier: MIT */
/* The loader's side of the models: instances, physical devices, devices and function lookup. */
#include <stdio.h>

#include "tests/models/gpu.h"
#include "tests/models/model.h"

struct instance {
	struct object object;
	PFN_vkGetInstanceProcAddr get_proc_address;
	PFN_GetPhysicalDeviceProcAddr get_physical_device_proc_address;
	struct {
		INSTANCE_FUNCTIONS(DECLARE_FUNCTION)
	} next;
};

static const struct driver *const drivers[MODEL_COUNT] = {
	[MODEL_NAVI21] = &gpa_driver, [MODEL_NAVI31] = &gpa_driver, [MODEL_NAVI48] = &gpa_driver,
	[MODEL_RADV] = &radv_driver,  [MODEL_MALI] = &mali_driver,
};

static const struct driver *driver;

/* Under its core name, or else under that of the extension that it came from. */
#define LOAD_FUNCTION(name)                                                                        \
	self->next.name = (PFN_vk##name)self->get_proc_address(*ret, "vk" #name);                  \
	if (!self->next.name)                                                                      \
		self->next.name = (PFN_vk##name)self->get_proc_address(*ret, "vk" #name "KHR");

static struct instance *instance_of(const void *dispatchable)
{
	return object_find(KIND_INSTANCE, DISPATCH_KEY(dispatchable));
}

/* The two kinds of loader structure start alike. */
static void *find_loader_info(const void *chain, VkStructureType type, VkLayerFunction function)
{
	const VkLayerDeviceCreateInfo *info = find_in_chain(chain, type);

	while (info->function != function)
		info = find_in_chain(info->pNext, type);
	return (void *)info;
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
				const VkAllocationCallbacks *allocator, VkInstance *ret)
{
	VkLayerInstanceCreateInfo *loader = find_loader_info(
		info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
	VkLayerInstanceLink link = *loader->u.pLayerInfo;
	PFN_vkCreateInstance create =
		(PFN_vkCreateInstance)link.pfnNextGetInstanceProcAddr(NULL, "vkCreateInstance");

	loader->u.pLayerInfo = link.pNext;

	VkResult result = create(info, allocator, ret);

	if (result < 0)
		return result;

	struct instance *self = object_new(KIND_INSTANCE, DISPATCH_KEY(*ret), sizeof(*self));

	self->get_proc_address = link.pfnNextGetInstanceProcAddr;
	self->get_physical_device_proc_address = link.pfnNextGetPhysicalDeviceProcAddr;
	INSTANCE_FUNCTIONS(LOAD_FUNCTION)
	return VK_SUCCESS;
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
	struct instance *instance = instance_of(handle);
	PFN_vkDestroyInstance destroy = instance->next.DestroyInstance;

	object_free(instance);
	destroy(handle, allocator);
}

static VkResult list_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
				VkExtensionProperties *ret)
{
	PFN_vkEnumerateDeviceExtensionProperties list =
		instance_of(physical)->next.EnumerateDeviceExtensionProperties;
	uint32_t total = 1024;

	if (layer && *layer)
		return list(physical, layer, count, ret);

	autofree VkExtensionProperties *all = allocate(2 * (size_t)total, sizeof(*all));
	VkResult result = list(physical, NULL, &total, all);

	if (result < 0)
		return result;
	for (const char *const *name = driver->extensions; *name; name++)
		snprintf(all[total++].extensionName, VK_MAX_EXTENSION_NAME_SIZE, "%s", *name);
	if (has_variant(VARIANT_PCI))
		strcpy(all[total++].extensionName, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME);
	for (uint32_t i = 0; i < total; i++)
		all[i].specVersion = MAX(all[i].specVersion, 1);

	*count = ret ? MIN(*count, total) : total;
	if (ret)
		memcpy(ret, all, *count * sizeof(*ret));
	return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

void describe_driver(VkBaseOutStructure *item, VkDriverId id, const char *name)
{
	VkPhysicalDeviceDriverProperties *properties = (void *)item;
	VkPhysicalDeviceVulkan12Properties *core = (void *)item;

	if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES) {
		properties->driverID = id;
		snprintf(properties->driverName, sizeof(properties->driverName), "%s", name);
	} else if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES) {
		core->driverID = id;
		snprintf(core->driverName, sizeof(core->driverName), "%s", name);
	}
}

static void describe(void *chain)
{
	for (VkBaseOutStructure *item = chain; item; item = item->pNext)
		driver->describe(item);
}

static void get_features2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *ret)
{
	instance_of(physical)->next.GetPhysicalDeviceFeatures2(physical, ret);
	describe(ret->pNext);
}

static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *ret)
{
	instance_of(physical)->next.GetPhysicalDeviceProperties(physical, ret);
	driver->identify(ret);
}

static void get_properties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *ret)
{
	instance_of(physical)->next.GetPhysicalDeviceProperties2(physical, ret);
	driver->identify(&ret->properties);
	describe(ret->pNext);
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
			      const VkAllocationCallbacks *allocator, VkDevice *ret)
{
	const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
	VkLayerDeviceCreateInfo *loader = find_loader_info(info->pNext, type, VK_LAYER_LINK_INFO);
	VkLayerDeviceCreateInfo *data =
		find_loader_info(info->pNext, type, VK_LOADER_DATA_CALLBACK);
	VkDeviceCreateInfo copy = *info;
	struct device draft = { .get_proc_address = loader->u.pLayerInfo->pfnNextGetDeviceProcAddr,
				.set_loader_data = data->u.pfnSetDeviceLoaderData };

	loader->u.pLayerInfo = loader->u.pLayerInfo->pNext;
	for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
		if (streq(info->ppEnabledExtensionNames[i], driver->extensions[0]))
			draft.has_extension = true;
	driver->enable(&draft, &copy);

	/* The loader keeps from lavapipe the extensions that it lacks. */
	VkResult result = instance_of(physical)->next.CreateDevice(physical, &copy, allocator, ret);

	if (result < 0)
		return result;

	LOCKED;
	struct device *self = object_new(KIND_DEVICE, DISPATCH_KEY(*ret), sizeof(*self));

	draft.object = self->object;
	*self = draft;
	self->handle = *ret;
	self->claims = gpu_open();
	list_init(&self->pending);
	list_init(&self->spare);
	gpu_lock();
	self->number = ++gpu->devices;
	gpu_unlock();
	DEVICE_FUNCTIONS(LOAD_FUNCTION)
	if (!self->next.ResetQueryPool)
		self->next.ResetQueryPool =
			(PFN_vkResetQueryPool)self->get_proc_address(*ret, "vkResetQueryPoolEXT");
	return VK_SUCCESS;
}

static void destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
	struct device *device = device_of(handle);
	PFN_vkDestroyDevice destroy = device->next.DestroyDevice;

	queue_destroy(device);
	if (driver->detach)
		driver->detach(device);
	close(device->claims);
	object_free(device);
	destroy(handle, allocator);
}

/* Also finds a hook by the name of an alias. */
static PFN_vkVoidFunction find_hook(const struct hook *hook, const char *name)
{
	for (; hook && hook->name; hook++) {
		if (!has_prefix(name, hook->name))
			continue;

		const char *suffix = name + strlen(hook->name);

		if (!*suffix || streq(suffix, "KHR") || streq(suffix, "EXT"))
			return hook->function;
	}
	return NULL;
}

static PFN_vkVoidFunction get_device_proc_address(VkDevice handle, const char *name)
{
	static const struct hook own[] = { HOOK(GetDeviceProcAddr, get_device_proc_address),
					   HOOK(DestroyDevice, destroy_device),
					   { 0 } };
	const struct hook *const common[] = { own, command_hooks, queue_hooks };
	struct device *device = device_of(handle);
	PFN_vkVoidFunction next = device->get_proc_address(handle, name);
	PFN_vkVoidFunction hook = find_hook(driver->device_functions, name);

	if (hook)
		return device->has_extension ? hook : NULL;
	for (size_t i = 0; !hook && driver->wrappers[i]; i++)
		hook = find_hook(driver->wrappers[i], name);
	for (size_t i = 0; !hook && i < ARRAY_LENGTH(common); i++)
		hook = find_hook(common[i], name);
	return next && hook ? hook : next;
}

static PFN_vkVoidFunction get_physical_device_proc_address(VkInstance handle, const char *name)
{
	PFN_vkVoidFunction hook = find_hook(driver->physical_device_functions, name);

	return hook ? hook : instance_of(handle)->get_physical_device_proc_address(handle, name);
}

static PFN_vkVoidFunction get_instance_proc_address(VkInstance handle, const char *name)
{
	static const struct hook own[] = {
		HOOK(GetInstanceProcAddr, get_instance_proc_address),
		HOOK(GetDeviceProcAddr, get_device_proc_address),
		HOOK(CreateInstance, create_instance),
		HOOK(DestroyInstance, destroy_instance),
		HOOK(CreateDevice, create_device),
		HOOK(EnumerateDeviceExtensionProperties, list_extensions),
		HOOK(GetPhysicalDeviceFeatures2, get_features2),
		HOOK(GetPhysicalDeviceProperties, get_properties),
		HOOK(GetPhysicalDeviceProperties2, get_properties2),
		{ 0 },
	};
	const struct hook *const lists[] = { own, driver->physical_device_functions,
					     driver->device_functions };

	for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
		PFN_vkVoidFunction hook = find_hook(lists[i], name);

		if (hook)
			return hook;
	}
	if (streq(name, "vk_layerGetPhysicalDeviceProcAddr"))
		return (PFN_vkVoidFunction)get_physical_device_proc_address;
	return handle ? instance_of(handle)->get_proc_address(handle, name) : NULL;
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
	LOCKED;
	const char *text = getenv(MODEL_VARIABLE);

	if (!driver && (!text || choice_parse(text, &choice) < 0 || gpu_map() < 0))
		return VK_ERROR_INITIALIZATION_FAILED;
	driver = drivers[choice.model];
	pVersionStruct->loaderLayerInterfaceVersion = 2;
	pVersionStruct->pfnGetInstanceProcAddr = get_instance_proc_address;
	pVersionStruct->pfnGetDeviceProcAddr = get_device_proc_address;
	pVersionStruct->pfnGetPhysicalDeviceProcAddr = get_physical_device_proc_address;
	return VK_SUCCESS;
}
