// The C library is not instrumented. These assembler aliases send host code's calls to
// runtime/host_accesses.cpp, including the calls that the compiler itself inserts.
#pragma once

#if defined(__CUDASIM__) && !defined(__CUDA_ARCH__)
__asm__(
    ".set memcpy, cudasim_memmove\n"
    ".set memmove, cudasim_memmove\n"
    ".set memset, cudasim_memset\n"
    ".set memcmp, cudasim_memcmp\n"
    ".set bcmp, cudasim_memcmp\n"
    ".set strlen, cudasim_strlen\n"
    ".set strcpy, cudasim_strcpy\n"
    ".set fread, cudasim_fread\n"
    ".set fwrite, cudasim_fwrite\n"
    ".set puts, cudasim_puts\n"
    ".set sem_post, cudasim_sem_post\n"
    ".set write, cudasim_write\n");
#endif
