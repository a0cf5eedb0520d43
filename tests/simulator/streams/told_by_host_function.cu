// expect: clean
// prints: 1 2 3 4 5
// The host need not wait for a stream if a host function in it says that the work is done.
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <mutex>

__global__ void increment(int* value) { *value += 1; }

std::atomic<bool> flag;
std::mutex mutex;
std::condition_variable changed;
bool is_done = false;
pthread_t reader;
sem_t posted, printed;
int pipe_ends[2];

void notify(void*) {
  const std::lock_guard lock(mutex);
  is_done = true;
  changed.notify_one();
}

void* print(void* value) {
  printf(" %d\n", *static_cast<int*>(value));
  sem_post(&printed);
  return nullptr;
}

int main() {
  int* value;
  cudaMallocHost(&value, sizeof(int));
  *value = 0;
  cudaStream_t stream;
  cudaStreamCreate(&stream);

  increment<<<1, 1, 0, stream>>>(value);
  cudaLaunchHostFunc(stream, [](void*) { flag = true; }, nullptr);
  while (!flag) continue;
  printf("%d", *value);

  increment<<<1, 1, 0, stream>>>(value);
  cudaLaunchHostFunc(stream, notify, nullptr);
  std::unique_lock lock(mutex);
  changed.wait(lock, [] { return is_done; });
  printf(" %d", *value);

  sem_init(&posted, 0, 0);
  increment<<<1, 1, 0, stream>>>(value);
  cudaLaunchHostFunc(stream, [](void*) { sem_post(&posted); }, nullptr);
  sem_wait(&posted);
  printf(" %d", *value);

  char byte;
  if (pipe(pipe_ends) != 0) return 1;
  increment<<<1, 1, 0, stream>>>(value);
  cudaLaunchHostFunc(stream, [](void*) { (void)!write(pipe_ends[1], "!", 1); }, nullptr);
  if (read(pipe_ends[0], &byte, 1) == 1) printf(" %d", *value);

  sem_init(&printed, 0, 0);
  increment<<<1, 1, 0, stream>>>(value);
  cudaLaunchHostFunc(
      stream, [](void* data) { pthread_create(&reader, nullptr, print, data); }, value);
  sem_wait(&printed);
  cudaStreamSynchronize(stream);
  pthread_join(reader, nullptr);
}
