// Prints what the runtime answers to each misuse. misuse.h100.txt holds the answers of an H100 with CUDA 13.0.
// A fault in a kernel ends the context, so each of those is a run of its own: `misuse NAME`.
#include <cassert>
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <unistd.h>

// The call's own code, and then the one that it left behind.
#define ASK(...) \
  { int code = (__VA_ARGS__); printf("%s: %d %d\n", #__VA_ARGS__, code, cudaGetLastError()); }
#define LAUNCH(...) \
  { __VA_ARGS__; printf("%s: %d\n", #__VA_ARGS__, cudaGetLastError()); }
#define SHOW(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

constexpr auto H2D = cudaMemcpyHostToDevice, D2H = cudaMemcpyDeviceToHost, D2D = cudaMemcpyDeviceToDevice;
__device__ int table[4] = {1, 2, 3, 4};
__constant__ int weights[4];
__managed__ int counter = 7;
int host[1024], ordinary[4];
int *d, *pinned, *managed;
void *p;

__global__ void idle() {}
__global__ void roomy() {}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void tiled(int *out)
{
  __shared__ int tile[1024];
  tile[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0) *out = tile[blockDim.x - 1];
}
__global__ void hungry(volatile float *cells)
{
  float kept[100];
  for (int i = 0; i < 100; ++i) kept[i] = cells[i];
  for (int i = 0; i < 100; ++i) cells[i] = kept[99 - i];
}
__global__ void store(int *out, long long at) { out[at] = 1; }
__global__ void storeShared(int *out, int at)
{
  extern __shared__ int cells[];
  cells[at] = 1;
  __syncthreads();
  *out = cells[0];
}
__global__ void asserts(int n) { assert(threadIdx.x < n); }
__global__ void traps() { __trap(); }
__global__ void meets() { cooperative_groups::this_grid().sync(); }
__global__ void counts(int n) { printf("kernel %d\n", n); }
__global__ void says(int n) { printf("kernel %d %5.2f %s %c %llx %e|%-4u|%%\n", n, 1.5f, "text", 'c', 1ull << 40, 1e-3, 7u); }

void allocation()
{
  size_t pitch;
  ASK(cudaMalloc(&p, 0)); SHOW(p);
  ASK(cudaMalloc(&p, 1ull << 50)); SHOW(p);
  ASK(cudaMalloc(&p, -4));
  ASK(cudaMalloc((void **)nullptr, 4));
  ASK(cudaMallocManaged(&p, 0)); SHOW(p);
  ASK(cudaMallocManaged(&p, 4, 0));
  ASK(cudaMallocHost(&p, 0)); SHOW(p);
  ASK(cudaHostAlloc(&p, 4, 0x100));
  ASK(cudaMallocPitch(&p, &pitch, 100, 3)); SHOW(pitch);
  ASK(cudaMallocPitch(&p, &pitch, 513, 3)); SHOW(pitch);
  ASK(cudaFree(p));
  ASK(cudaFree(p));
  ASK(cudaFree(nullptr));
  ASK(cudaFree(host));
  ASK(cudaFree(d + 1));
  ASK(cudaFree(pinned));
  ASK(cudaFreeHost(nullptr));
  ASK(cudaFreeHost(host));
  ASK(cudaFreeHost(d));
  ASK(cudaFreeHost(managed));
  ASK(cudaGetSymbolAddress(&p, table));
  ASK(cudaFree(p));
  ASK(cudaMallocAsync(&p, 64, 0));
  ASK(cudaFreeAsync(p, 0));
  ASK(cudaFreeAsync(host, 0));
  ASK(cudaHostGetDevicePointer(&p, pinned, 0)); SHOW(p == pinned);
  ASK(cudaHostGetDevicePointer(&p, host, 0));
  ASK(cudaHostUnregister(host));
  ASK(cudaHostRegister(nullptr, 4, 0));
  ASK(cudaHostRegister(host, sizeof host, 0));
  ASK(cudaHostRegister(host, sizeof host, 0));
  ASK(cudaHostUnregister(host));
  cudaPointerAttributes is;
  for (int *each : {host, pinned, d, managed}) {
    ASK(cudaPointerGetAttributes(&is, each + 1));
    printf("%d %d %d %d\n", is.type, is.device, is.devicePointer == each + 1, is.hostPointer == each + 1);
  }
  cudaMemLocation gpu{cudaMemLocationTypeDevice, 0};
  ASK(cudaMemPrefetchAsync(managed, 64, gpu, 0));
  ASK(cudaMemPrefetchAsync(d, 64, gpu, 0));
  ASK(cudaMemAdvise(managed, 64, cudaMemAdviseSetReadMostly, gpu));
  ASK(cudaMemAdvise(d, 64, cudaMemAdviseSetReadMostly, gpu));
}

void copies()
{
  ASK(cudaMemcpy(d, host, 1025, H2D));
  ASK(cudaMemcpy(d + 255, host, 8, H2D));
  ASK(cudaMemcpy(d + 256, host, 4, H2D));
  ASK(cudaMemcpy(host, d, 1025, D2H));
  ASK(cudaMemcpy(d, managed, 1025, D2D));
  ASK(cudaMemcpy(managed, host, 1025, H2D));
  ASK(cudaMemcpy(pinned, host, 1025, cudaMemcpyDefault));
  ASK(cudaMemcpy(d, host, 4, (cudaMemcpyKind)7));
  ASK(cudaMemcpy(nullptr, host, 4, H2D));
  ASK(cudaMemcpy(d, nullptr, 4, H2D));
  ASK(cudaMemcpy(nullptr, d, 4, D2H));
  ASK(cudaMemcpy(host, nullptr, 4, D2H));
  ASK(cudaMemcpy(nullptr, nullptr, 0, H2D));
  ASK(cudaMemcpy(table, host, 4, H2D));
  ASK(cudaMemcpyAsync(d, host, 4, D2H));
  ASK(cudaMemcpyAsync(host, d, 4, H2D));
  cudaMalloc(&p, 100);
  ASK(cudaMemcpy(p, host, 101, H2D));
  ASK(cudaMemset(p, 0, 101));
  cudaFree(p);
  ASK(cudaMemcpy(p, host, 4, H2D));
  ASK(cudaMemcpy(host, p, 4, D2H));
  ASK(cudaMemset(p, 0, 4));
  ASK(cudaMemset(host, 0, 4));
  ASK(cudaMemset(nullptr, 0, 4));
  ASK(cudaMemset(nullptr, 0, 0));
  ASK(cudaMemset(pinned, 0x101, 4)); cudaDeviceSynchronize(); SHOW(*pinned);
  ASK(cudaMemset(managed, 2, 4)); cudaDeviceSynchronize(); SHOW(*managed);
  ASK(cudaMemcpy2D(d, 64, host, 32, 32, 16, H2D));
  ASK(cudaMemcpy2D(d, 64, host, 32, 32, 17, H2D));
  ASK(cudaMemcpy2D(d, 16, host, 32, 32, 2, H2D));
  ASK(cudaMemcpy2D(d, 64, host, 16, 32, 2, H2D));
  ASK(cudaMemcpy2D(d, 64, host, 32, 32, 2, D2H));
  ASK(cudaMemcpy2D(d, 64, host, 32, 0, 2, H2D));
  ASK(cudaMemset2D(d, 64, 0, 32, 16));
  ASK(cudaMemset2D(d, 64, 0, 32, 17));
  ASK(cudaMemset2D(d, 16, 0, 32, 2));
}

void symbols()
{
  size_t size;
  ASK(cudaMemcpyFromSymbol(host, table, 8, 8)); SHOW(host[1]);
  ASK(cudaMemcpyFromSymbol(host, counter, 4)); SHOW(host[0]);
  ASK(cudaMemcpyToSymbol(weights, host, 16));
  ASK(cudaMemcpyToSymbol(weights, host, 17));
  ASK(cudaMemcpyToSymbol(weights, host, 8, 12));
  ASK(cudaMemcpyToSymbol(weights, d, 4, 0, D2D));
  ASK(cudaMemcpyToSymbol(weights, host, 4, 0, D2H));
  ASK(cudaMemcpyToSymbol(weights, host, 4, 0, cudaMemcpyHostToHost));
  ASK(cudaMemcpyFromSymbol(host, table, 4, 0, H2D));
  ASK(cudaMemcpyToSymbol(ordinary, host, 4));
  ASK(cudaMemcpyToSymbol("weights", host, 4));
  ASK(cudaMemcpyToSymbol(d, host, 4));
  ASK(cudaGetSymbolSize(&size, table)); SHOW(size);
  ASK(cudaGetSymbolSize(&size, ordinary));
  ASK(cudaGetSymbolAddress(&p, ordinary));
}

void launches()
{
  LAUNCH(idle<<<0, 32>>>());
  LAUNCH(idle<<<1, 0>>>());
  LAUNCH(idle<<<1, 1025>>>());
  LAUNCH(idle<<<1, dim3(32, 33)>>>());
  LAUNCH(idle<<<1, dim3(1, 1, 65)>>>());
  LAUNCH(idle<<<dim3(1, 65536), 1>>>());
  LAUNCH(idle<<<1u << 31, 1>>>());
  LAUNCH(idle<<<1, 1, 49152>>>());
  LAUNCH(idle<<<1, 1, 49153>>>());
  LAUNCH(tiled<<<1, 1, 45056>>>(d));
  LAUNCH(tiled<<<1, 1, 45057>>>(d));
  LAUNCH(bounded<<<1, 128>>>());
  LAUNCH(bounded<<<1, 129>>>());
  ASK(cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  ASK(cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
  LAUNCH(roomy<<<1, 1, 60000>>>());
  LAUNCH(roomy<<<1, 1, 60001>>>());
  ASK(cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
  LAUNCH(roomy<<<1, 1, 101>>>());
  ASK(cudaFuncSetAttribute(roomy, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  ASK(cudaFuncSetCacheConfig(roomy, cudaFuncCachePreferShared));
  ASK(cudaLaunchKernel((void *)idle, 1, 2000, nullptr, 0, 0));
  ASK(cudaLaunchKernel((void *)symbols, 1, 1, nullptr, 0, 0));
  ASK(cudaLaunchKernel((void *)nullptr, 1, 1, nullptr, 0, 0));
  ASK(cudaLaunchCooperativeKernel((void *)meets, 2, 32, nullptr));
  ASK(cudaLaunchCooperativeKernel((void *)meets, 100000, 1024, nullptr));
  LAUNCH(hungry<<<1, 1024>>>((float *)d));
  cudaFuncAttributes has;
  ASK(cudaFuncGetAttributes(&has, (void *)symbols));
  ASK(cudaFuncGetAttributes(&has, tiled)); SHOW(has.sharedSizeBytes); SHOW(has.maxDynamicSharedSizeBytes);
  ASK(cudaFuncGetAttributes(&has, bounded)); SHOW(has.maxThreadsPerBlock);
  int blocks, threads;
  ASK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 0, 0));
  ASK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 2000, 0)); SHOW(blocks);
  ASK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 32, 60000)); SHOW(blocks);
  ASK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, bounded)); SHOW(threads);
  idle<<<1, 2000>>>();
  ASK(cudaDeviceSynchronize());
  idle<<<1, 2000>>>();
  idle<<<1, 1>>>();
  SHOW(cudaPeekAtLastError()); SHOW(cudaGetLastError()); SHOW(cudaGetLastError());
}

// Which calls bring out what a kernel has printed.
#define AFTER_PRINT(...) { counts<<<1, 1>>>(++turn); usleep(20000); __VA_ARGS__; puts(#__VA_ARGS__); cudaDeviceSynchronize(); }
void printing()
{
  int turn = 0;
  cudaEvent_t event;
  cudaEventCreate(&event);
  AFTER_PRINT(says<<<1, 1>>>(-1));
  AFTER_PRINT(cudaMalloc(&p, 4));
  AFTER_PRINT(cudaFree(p));
  AFTER_PRINT(cudaMemset(d, 0, 4));
  AFTER_PRINT(cudaMemcpy(d, host, 4, H2D));
  AFTER_PRINT(cudaMemcpy(host, d, 4, D2H));
  AFTER_PRINT(cudaMemcpyAsync(host, d, 4, D2H));
  AFTER_PRINT(cudaEventRecord(event), cudaEventSynchronize(event));
  AFTER_PRINT(cudaEventQuery(event));
  AFTER_PRINT(cudaStreamQuery(0));
  AFTER_PRINT(cudaStreamSynchronize(0));
  AFTER_PRINT(cudaGetLastError());
  counts<<<1, 1>>>(0);
}

void events()
{
  cudaEvent_t start, stop, untimed;
  cudaStream_t stream;
  float ms;
  int n;
  cudaEventCreate(&start); cudaEventCreate(&stop);
  ASK(cudaEventCreateWithFlags(&untimed, 0x100));
  ASK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  ASK(cudaStreamCreateWithFlags(&stream, 0x100));
  ASK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  ASK(cudaEventQuery(start));
  ASK(cudaEventSynchronize(start));
  ASK(cudaStreamWaitEvent(stream, start));
  ASK(cudaEventElapsedTime(&ms, start, stop));
  cudaEventRecord(start); cudaEventRecord(untimed); cudaDeviceSynchronize();
  ASK(cudaEventElapsedTime(&ms, start, stop));
  ASK(cudaEventElapsedTime(&ms, start, untimed));
  ASK(cudaEventElapsedTime(nullptr, start, start));
  ASK(cudaEventElapsedTime(&ms, start, start)); SHOW(ms);
  ASK(cudaEventRecord(nullptr));
  ASK(cudaEventSynchronize(nullptr));
  ASK(cudaEventDestroy(nullptr));
  ASK(cudaStreamQuery(stream));
  ASK(cudaStreamSynchronize(cudaStreamPerThread));
  ASK(cudaStreamDestroy(0));
  ASK(cudaStreamDestroy(stream));
  ASK(cudaSetDevice(1));
  ASK(cudaSetDevice(-1));
  ASK(cudaGetDeviceCount(&n)); SHOW(n);
  ASK(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 1));
  ASK(cudaDeviceGetAttribute(&n, (cudaDeviceAttr)9999, 0));
  cudaDeviceProp card;
  ASK(cudaGetDeviceProperties(&card, 1));
  for (int code : {0, 1, 2, 9, 700, 710, 12345})
    printf("%s: %s\n", cudaGetErrorName((cudaError_t)code), cudaGetErrorString((cudaError_t)code));
  ASK(cudaDeviceReset());
  ASK(cudaMemcpy(d, host, 4, H2D));
}

// Every direction, between every two kinds of memory.
void directions()
{
  const char *names[] = {"pageable", "pinned", "device", "managed"};
  int *memory[] = {host, pinned, d, managed};
  for (int i = 0; i < 80; ++i) {
    int kind = 4 - i / 16, to = i / 4 % 4, from = i % 4;
    int code = cudaMemcpy(memory[to], memory[from] + 8, 4, (cudaMemcpyKind)kind);
    printf("kind %d, to %s from %s: %d\n", kind, names[to], names[from], code);
  }
}

void fault(std::string name)
{
  if (name == "null") LAUNCH(store<<<1, 1>>>(nullptr, 0));
  if (name == "host") LAUNCH(store<<<1, 1>>>((int *)malloc(4), 0));
  if (name == "near") LAUNCH(store<<<1, 1>>>(d, 256));
  if (name == "far") LAUNCH(store<<<1, 1>>>(d, 1 << 28));
  if (name == "freed") { cudaFree(d); LAUNCH(store<<<1, 1>>>(d, 0)); }
  if (name == "misaligned") LAUNCH(store<<<1, 1>>>((int *)((char *)d + 1), 0));
  if (name == "shared") LAUNCH(storeShared<<<1, 1>>>(d, 100000));
  if (name == "assert") LAUNCH(asserts<<<1, 3>>>(1));
  if (name == "trap") LAUNCH(traps<<<1, 1>>>());
  if (name == "grid") LAUNCH(meets<<<2, 32>>>());
  ASK(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  int n;
  ASK(cudaGetDevice(&n));
  ASK(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 0));
  ASK(cudaMalloc(&p, 4));
  ASK(cudaMemcpy(host, managed, 4, D2H));
  LAUNCH(idle<<<1, 1>>>());
  ASK(cudaFree(managed));
}

int main(int, char **words)
{
  setvbuf(stdout, nullptr, _IONBF, 0);
  cudaMalloc(&d, 1024); cudaMallocHost(&pinned, 1024); cudaMallocManaged(&managed, 1024);
  cudaMemset(d, 0, 1024); memset(pinned, 0, 1024); memset(managed, 0, 1024);
  std::string part = words[1];
  if (part == "allocation") allocation();
  else if (part == "copies") copies();
  else if (part == "symbols") symbols();
  else if (part == "launches") launches();
  else if (part == "printing") printing();
  else if (part == "events") events();
  else if (part == "directions") directions();
  else fault(part);
}
