/* SPDX-License-Identifier: MIT */
/*
 * Marks each step of a CUDA program as a frame, so that it gets its own hardware counters.
 *
 *   nvcc steps.cu -o steps $(pkg-config --cflags --libs gpuc)
 *   gpuc run -c 'memory.*_bytes,nvidia.sm.busy' -- ./steps 100
 */
#include <gpuc.h>
#include <stdio.h>
#include <stdlib.h>

static const size_t length = 1 << 28; /* a step reads 1 GiB and writes 1 GiB */

__global__ static void scale(const float *from, float *to)
{
	size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;

	to[i] = 2 * from[i];
}

static void check(cudaError_t error)
{
	if (error != cudaSuccess) {
		fprintf(stderr, "steps: %s\n", cudaGetErrorString(error));
		exit(1);
	}
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
	struct gpuc_marker *marker;
	cudaEvent_t begin, end;
	float *from, *to, time_ms;

	check(cudaMalloc(&from, length * sizeof(float)));
	check(cudaMalloc(&to, length * sizeof(float)));
	check(cudaEventCreate(&begin));
	check(cudaEventCreate(&end));
	if (gpuc_marker_new(NULL, &marker) < 0)
		return 1;

	for (long i = 0; i < count; i++) {
		gpuc_marker_begin_frame(marker);
		check(cudaEventRecord(begin));
		scale<<<length / 256, 256>>>(from, to);
		check(cudaGetLastError());
		check(cudaEventRecord(end));

		/* The step gets what was counted between its marks, so its work must be over. */
		check(cudaEventSynchronize(end));
		check(cudaEventElapsedTime(&time_ms, begin, end));
		gpuc_marker_end_frame(marker, time_ms);
	}
	gpuc_marker_free(marker);
	return 0;
}
