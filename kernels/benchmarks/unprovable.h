/* Included before a kernel, this makes it run with device checks. The host's proof gives up at a
   `goto`, and the device's compiler removes the call, so the kernel's own code stays the same. */
int defeat_proof(void) {
    goto end;
end:
    return 0;
}

#define get_global_id(dimension) ((void)defeat_proof(), get_global_id(dimension))
