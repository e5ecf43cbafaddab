// Stands in for CUDA's libraries, and knows nothing of them: each call goes to process.py, which answers it.
// build.py appends `CALL(cudaMalloc)`, and so on, for each function of theirs that the program uses.
#undef _FORTIFY_SOURCE  // it would define read and fread in the headers
#include <dlfcn.h>
#include <driver_types.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

// Whole numbers, pointers and small structs all travel as words, so one signature serves every call.
#define PARAMETERS long a, long b, long c, long d, long e, long f, long g, long h
#define CALL(name) \
  extern "C" long name(PARAMETERS) { return ask(#name, {a, b, c, d, e, f, g, h}); }

extern char __executable_start;

struct Words { long each[16]; };
struct Request { char name[96]; long process, thread; Words words; void *frames[96]; };
struct Reply { long (*function)(long, long, long, long, long, long); long words[6]; };

// Addresses on a protected page at which the host may read (the first) or write (the second) without asking.
struct Passage { long start, stop, rights; };

static volatile Passage passages[2];
static volatile struct { long start, stop; } watched;  // all protected pages lie here
static int channel;
static pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

// A reply is either the call's result, or a function that must be run first.
static long ask(const char *name, Words words)
{
  Request request = {{}, getpid(), (long)pthread_self(), words, {}};
  strncpy(request.name, name, sizeof request.name - 1);
  backtrace(request.frames, sizeof request.frames / sizeof(void *));
  pthread_mutex_lock(&turn);
  if (strcmp(name, "signalled")) passages[0].stop = passages[1].stop = 0;
  for (Reply reply;;) {
    if (TEMP_FAILURE_RETRY(send(channel, &request, sizeof request, 0)) <= 0 ||
        TEMP_FAILURE_RETRY(recv(channel, &reply, sizeof reply, 0)) <= 0) {
      fflush(nullptr);  // the run ends here, unfinished
      _exit(2);
    }
    const long *w = reply.words;
    if (!reply.function) {
      pthread_mutex_unlock(&turn);
      return w[0];
    }
    request.words.each[0] = reply.function(w[0], w[1], w[2], w[3], w[4], w[5]);
    strncpy(request.name, "returned", sizeof request.name);
  }
}

static void abort_with(int number)
{
  signal(number, SIG_DFL);
  raise(number);
}

#ifdef __x86_64__
constexpr bool CAN_STEP = true;
static greg_t *registers(void *context) { return ((ucontext_t *)context)->uc_mcontext.gregs; }
static bool is_write(void *context) { return registers(context)[REG_ERR] & 2; }
static void set_stepping(void *context, bool on)
{
  greg_t &flags = registers(context)[REG_EFL];
  flags = on ? flags | 0x100 : flags & ~0x100;
}
#else
constexpr bool CAN_STEP = false;
static bool is_write(void *) { return false; }
static void set_stepping(void *, bool) {}
#endif

// The pages that are open for one instruction, which may touch several.
static thread_local struct { void *page; int rights; } opened[32];
static thread_local int opened_count;
static long steps;
constexpr long PAGE = 4096, STEPS_PER_QUESTION = 4096;

// The answer says whether the program may go on. It then tries again, and may find a passage.
static void signalled(int number, siginfo_t *info, void *context)
{
  const int saved_errno = errno;
  const long address = (long)info->si_addr;
  const bool writes = is_write(context);
  volatile Passage &passage = passages[writes];
  if (number == SIGSEGV && passage.start <= address && address < passage.stop && steps < STEPS_PER_QUESTION) {
    ++steps;
    opened[opened_count++] = {(void *)(address - address % PAGE), (int)passage.rights};
    mprotect(opened[opened_count - 1].page, PAGE, PROT_READ | PROT_WRITE);
    set_stepping(context, true);
  } else {
    const long taken = steps;
    steps = passage.stop = 0;
    if (!ask("signalled", {number, info->si_code, address, (long)context, writes, taken})) abort_with(number);
  }
  errno = saved_errno;
}

static void stepped(int number, siginfo_t *, void *context)
{
  if (!opened_count) abort_with(number);
  for (; opened_count; --opened_count) mprotect(opened[opened_count - 1].page, PAGE, opened[opened_count - 1].rights);
  set_stepping(context, false);
}

// The system refuses a protected buffer without a signal, so the C library's input and output ask first.
static void announce(const void *buffer, size_t nbytes, bool writes)
{
  const long start = (long)buffer, size = nbytes;
  if (size > 0 && start < watched.stop && start + size > watched.start) ask("transferred", {start, size, writes});
}
#define ANNOUNCED(type, name, parameters, arguments, announcement) \
  extern "C" __attribute__((weak)) type name parameters            \
  {                                                                \
    static const auto next = (type(*) parameters)dlsym(RTLD_NEXT, #name); \
    announcement;                                                  \
    return next arguments;                                         \
  }
ANNOUNCED(ssize_t, read, (int f, void *p, size_t n), (f, p, n), announce(p, n, true))
ANNOUNCED(ssize_t, pread, (int f, void *p, size_t n, off_t at), (f, p, n, at), announce(p, n, true))
ANNOUNCED(size_t, fread, (void *p, size_t size, size_t n, FILE *f), (p, size, n, f), announce(p, size * n, true))
ANNOUNCED(ssize_t, write, (int f, const void *p, size_t n), (f, p, n), announce(p, n, false))
ANNOUNCED(ssize_t, pwrite, (int f, const void *p, size_t n, off_t at), (f, p, n, at), announce(p, n, false))
ANNOUNCED(size_t, fwrite, (const void *p, size_t size, size_t n, FILE *f), (p, size, n, f),
          announce(p, size * n, false))
ANNOUNCED(ssize_t, writev, (int f, const iovec *v, int n), (f, v, n),
          for (int i = 0; i < n; ++i) announce(v[i].iov_base, v[i].iov_len, false))

__attribute__((constructor(101))) static void start()
{
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  channel = atoi(getenv("REDUCTION_LAB_CHANNEL"));
  fcntl(channel, F_SETFD, FD_CLOEXEC);

  static char spare[1 << 18];  // the crash may be that the stack is full
  const stack_t stack = {spare, 0, sizeof spare};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = signalled;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, nullptr);
  sigaction(SIGBUS, &action, nullptr);
  sigaction(SIGFPE, &action, nullptr);
  sigaction(SIGILL, &action, nullptr);
  action.sa_sigaction = stepped;
  sigaction(SIGTRAP, &action, nullptr);

  ask("started", {(long)&__executable_start, (long)stdout, (long)stderr, (long)dlsym(RTLD_NEXT, "fwrite"),
                  (long)malloc, (long)free,
                  (long)mmap, (long)mprotect, (long)abort_with, (long)passages, (long)&watched, CAN_STEP,
                  sizeof(cudaDeviceProp), sizeof(cudaFuncAttributes), sizeof(cudaPointerAttributes)});
}
