/* Included before a kernel, this makes it run with device checks. The host's proof cannot follow an id or a
   condition through a vector, and the device's compiler removes the detour, so the kernel's own code stays the same. */
#define get_global_id(dimension) ((size_t)as_ulong(as_uint2((ulong)get_global_id(dimension))))
#define if(condition) if (as_int(as_short2((condition) ? 1 : 0)))
