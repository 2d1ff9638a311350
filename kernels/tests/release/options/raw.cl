kernel void drain(read_only pipe int source, global int *out) { *out = get_pipe_num_packets(source); }
