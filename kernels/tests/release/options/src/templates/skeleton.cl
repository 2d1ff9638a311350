kernel void @NAME@(void) {}
