// expect: clean
// status: 1
// says: plain_call.cu:9: error: a kernel must be launched, not called: write kernel<<<
__global__ void kernel() {}

int main() {
  void (*pointer)() = kernel;  // hides it from the compiler
  pointer<<<1, 1>>>();
  pointer();
}
