/* Stands in front of the OpenCL library, and drops every launch. Other calls are found in that library. */
int clSetKernelArg(void) { return 0; }
int clEnqueueNDRangeKernel(void) { return 0; }
