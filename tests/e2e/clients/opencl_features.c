// Local and constant memory, barriers, atomics, libm, printf, offsets, fills, maps and events.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>

static const char* source =
    "kernel void reverse(global const int* in, global int* out, local int* tile) {\n"
    "  int own = get_local_id(0);\n"
    "  tile[own] = in[get_global_id(0)];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  atomic_add(out, tile[get_local_size(0) - 1 - own]);\n"
    "}\n"
    "kernel void scale(constant float* factor, global int* out) {\n"
    "  int i = get_global_id(0);\n"
    "  float one = pow(sin((float)i), 2) + pow(cos((float)i), 2);\n"
    "  if (i == 3) printf(\"item %d has %f\\n\", i, round(one));\n"
    "  if (i == 3) out[1] = round(i * *factor * one);\n"
    "  atomic_max(out + 2, i);\n"
    "}\n";

int main(void) {
  cl_platform_id platform;
  cl_device_id devices[4];
  cl_uint count = 0;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 4, devices, &count);
  printf("%u devices\n", count);
  cl_device_id device = devices[count - 1];
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue first = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_command_queue second = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) return 1;

  int numbers[1024], zero = 0;
  float two = 2;
  for (int i = 0; i < 1024; ++i) numbers[i] = i;
  cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
  cl_mem factor = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof two, &two, NULL);
  cl_mem out = clCreateBuffer(context, 0, 3 * sizeof(int), NULL, NULL);
  clEnqueueFillBuffer(first, out, &zero, sizeof zero, 0, 3 * sizeof(int), 0, NULL, NULL);

  const size_t all = 1024, group = 128, offset = 2, rest = all - offset;
  cl_event reversed;
  cl_kernel reverse = clCreateKernel(program, "reverse", NULL);
  clSetKernelArg(reverse, 0, sizeof in, &in);
  clSetKernelArg(reverse, 1, sizeof out, &out);
  clSetKernelArg(reverse, 2, group * sizeof(int), NULL);
  clEnqueueNDRangeKernel(first, reverse, 1, NULL, &all, &group, 0, NULL, &reversed);
  cl_kernel scale = clCreateKernel(program, "scale", NULL);
  clSetKernelArg(scale, 0, sizeof factor, &factor);
  clSetKernelArg(scale, 1, sizeof out, &out);
  clEnqueueNDRangeKernel(second, scale, 1, &offset, &rest, NULL, 1, &reversed, NULL);

  int* results =
      clEnqueueMapBuffer(second, out, CL_TRUE, CL_MAP_READ, 0, 3 * sizeof(int), 0, NULL, NULL, NULL);
  printf("%d %d %d\n", results[0], results[1], results[2]);
  clEnqueueUnmapMemObject(second, out, results, 0, NULL, NULL);
  clFinish(second);
  clReleaseEvent(reversed);
  clReleaseMemObject(in);
  clReleaseMemObject(factor);
  clReleaseMemObject(out);
}
