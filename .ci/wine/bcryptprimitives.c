/* Rust's standard library takes its random numbers from this DLL, which Wine 8 lacks. */
unsigned char SystemFunction036(void *buffer, unsigned long size);
__declspec(dllexport) int ProcessPrng(void *buffer, unsigned long long size) { return SystemFunction036(buffer, size); }
