// Stands in for CUDA's libraries, and knows nothing of them: each call goes to process.py, which answers it.
// build.py appends `CALL(cudaMalloc)`, and so on, for each function of theirs that the program uses.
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
#include <unistd.h>

// Whole numbers, pointers and small structs all travel as words, so one signature serves every call.
#define PARAMETERS long a, long b, long c, long d, long e, long f, long g, long h
#define CALL(name) \
  extern "C" long name(PARAMETERS) { return ask(#name, {a, b, c, d, e, f, g, h}); }

extern char __executable_start;

struct Words { long each[12]; };
struct Request { char name[96]; long process, thread; Words words; void *frames[96]; };
struct Reply { long (*function)(long, long, long, long, long, long); long words[6]; };

static int channel;
static pthread_mutex_t turn = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

// A reply is either the call's result, or a function that must be run first.
static long ask(const char *name, Words words)
{
  Request request = {{}, getpid(), (long)pthread_self(), words, {}};
  strncpy(request.name, name, sizeof request.name - 1);
  backtrace(request.frames, sizeof request.frames / sizeof(void *));
  pthread_mutex_lock(&turn);
  for (Reply reply;;) {
    if (TEMP_FAILURE_RETRY(write(channel, &request, sizeof request)) <= 0 ||
        TEMP_FAILURE_RETRY(read(channel, &reply, sizeof reply)) <= 0) {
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

// The answer says whether the program may go on.
static void signalled(int number, siginfo_t *info, void *context)
{
  if (!ask("signalled", {number, info->si_code, (long)info->si_addr, (long)context})) abort_with(number);
}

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

  ask("started", {(long)&__executable_start, (long)stdout, (long)stderr, (long)fwrite, (long)malloc, (long)free,
                  (long)mmap, (long)mprotect, (long)abort_with,
                  sizeof(cudaDeviceProp), sizeof(cudaFuncAttributes), sizeof(cudaPointerAttributes)});
}
