// y = a x + y, by an OpenCL kernel.  gcc saxpy_opencl.c -lOpenCL && heddle run ./a.out
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { count = 100000, group = 128 };
static float x[count], y[count];

static const char* source =
    "kernel void saxpy(int count, global const float* x, global float* y) {\n"
    "  int i = get_global_id(0);\n"
    "  if (i < count) y[i] += 2 * x[i];\n"
    "}\n";

static void require(cl_int status, const char* what) {
  if (status == CL_SUCCESS) return;
  printf("saxpy: %s failed with %d\n", what, status);
  exit(1);
}

int main(void) {
  for (int i = 0; i < count; ++i) x[i] = y[i] = i;

  cl_platform_id platform;
  cl_device_id device;
  cl_int status;
  require(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
  require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "finding a device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  require(status, "making a context");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  require(status, "making a queue");

  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  require(clBuildProgram(program, 1, &device, "", NULL, NULL), "compiling");
  cl_kernel kernel = clCreateKernel(program, "saxpy", &status);
  require(status, "finding the kernel");

  cl_mem xs = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, x, NULL);
  cl_mem ys = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof y, y, NULL);
  const cl_int elements = count;
  clSetKernelArg(kernel, 0, sizeof elements, &elements);
  clSetKernelArg(kernel, 1, sizeof xs, &xs);
  clSetKernelArg(kernel, 2, sizeof ys, &ys);
  const size_t local = group, global = (count + group - 1) / group * local;
  require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL),
          "launching");
  require(clEnqueueReadBuffer(queue, ys, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL), "reading");

  clReleaseMemObject(xs);
  clReleaseMemObject(ys);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);

  for (int i = 0; i < count; ++i) {
    if (y[i] == 3.0f * i) continue;
    printf("saxpy: result %d is %g\n", i, y[i]);
    return 1;
  }
  printf("saxpy: all %d results are right\n", count);
}
