/* SPDX-License-Identifier: MIT */
/* Windows that are only there to be presented: nothing is drawn in them. */
#include <xcb/xcb.h>

#include "tests/programs/workload.h"

#include <vulkan/vulkan_xcb.h>

#define WINDOW_SIZE 32

static xcb_connection_t *display;

static VkSurfaceKHR surface_new(struct gpu *gpu)
{
	if (!display)
		display = xcb_connect(NULL, NULL);
	if (xcb_connection_has_error(display))
		die("cannot open the X display");

	xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(display)).data;
	VkXcbSurfaceCreateInfoKHR info = { TYPE(XCB_SURFACE_CREATE_INFO_KHR), .connection = display,
					   .window = xcb_generate_id(display) };
	VkSurfaceKHR surface;

	xcb_create_window(display, XCB_COPY_FROM_PARENT, info.window, screen->root, 0, 0,
			  WINDOW_SIZE, WINDOW_SIZE, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT,
			  screen->root_visual, 0, NULL);
	xcb_map_window(display, info.window);
	CHECK(vkCreateXcbSurfaceKHR(gpu->instance, &info, NULL, &surface));
	return surface;
}

static VkSwapchainKHR swapchain_new(struct gpu *gpu, VkSurfaceKHR surface)
{
	VkSurfaceCapabilitiesKHR limits;
	VkSwapchainKHR swapchain;

	CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu->physical, surface, &limits));

	VkSwapchainCreateInfoKHR info = { TYPE(SWAPCHAIN_CREATE_INFO_KHR),
					  .surface = surface,
					  .minImageCount =
						  MAX(limits.minImageCount, options.in_flight),
					  .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
					  .imageExtent = limits.currentExtent,
					  .imageArrayLayers = 1,
					  .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
					  .preTransform = limits.currentTransform,
					  .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
					  .presentMode = VK_PRESENT_MODE_FIFO_KHR };

	CHECK(vkCreateSwapchainKHR(gpu->device, &info, NULL, &swapchain));
	return swapchain;
}

static void window_create(struct gpu *gpu, struct window *window)
{
	VkCommandBufferBeginInfo begin = { TYPE(COMMAND_BUFFER_BEGIN_INFO),
					   .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT };
	VkImage images[SWAPCHAIN_IMAGES_MAX];

	window->surface = surface_new(gpu);
	window->swapchain = swapchain_new(gpu, window->surface);
	CHECK(vkGetSwapchainImagesKHR(gpu->device, window->swapchain, &window->image_count, NULL));
	if (window->image_count > SWAPCHAIN_IMAGES_MAX)
		die("the swapchain has too many images");
	CHECK(vkGetSwapchainImagesKHR(gpu->device, window->swapchain, &window->image_count,
				      images));
	commands_allocate(gpu, gpu->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, window->image_count,
			  window->transitions);
	for (uint32_t i = 0; i < window->image_count; i++) {
		CHECK(vkBeginCommandBuffer(window->transitions[i], &begin));
		discard_image(window->transitions[i], images[i], VK_IMAGE_ASPECT_COLOR_BIT,
			      VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
		CHECK(vkEndCommandBuffer(window->transitions[i]));
		window->drawn[i] = semaphore_new(gpu, VK_SEMAPHORE_TYPE_BINARY);
	}
	for (uint32_t i = 0; i < options.in_flight; i++)
		window->acquired[i] = semaphore_new(gpu, VK_SEMAPHORE_TYPE_BINARY);
}

void windows_create(struct gpu *gpu)
{
	for (unsigned i = 0; i < options.swapchains; i++)
		window_create(gpu, &gpu->windows[i]);
}

void windows_destroy(struct gpu *gpu)
{
	for (struct window *window = gpu->windows; window < gpu->windows + options.swapchains;
	     window++) {
		for (uint32_t i = 0; i < window->image_count; i++)
			vkDestroySemaphore(gpu->device, window->drawn[i], NULL);
		for (uint32_t i = 0; i < options.in_flight; i++)
			vkDestroySemaphore(gpu->device, window->acquired[i], NULL);
		vkDestroySwapchainKHR(gpu->device, window->swapchain, NULL);
		vkDestroySurfaceKHR(gpu->instance, window->surface, NULL);
	}
}

void windows_disconnect(void)
{
	if (display)
		xcb_disconnect(display);
}
