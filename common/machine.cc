#include "common/machine.h"

#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <fstream>
#include <string>

namespace deguv {

int AvailableCores() {
  cpu_set_t allowed;
  int cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                  ? CPU_COUNT(&allowed)
                  : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  int64_t quota = 0;
  int64_t period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period) {
    cores = static_cast<int>(std::clamp<int64_t>(quota / period, 1, cores));
  }
  return cores;
}

int64_t AvailableMemoryBytes() {
  int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE);
  std::ifstream facts("/proc/meminfo");
  for (std::string word; facts >> word;) {
    if (int64_t kibibytes = 0; word == "MemAvailable:" && facts >> kibibytes) {
      bytes = kibibytes * 1024;
    }
  }
  if (int64_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
    bytes = std::min(bytes, limit);
  }
  return bytes;
}

void StayOnOneCore() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof(one), &one);
}

void StayOnShareOfCores(int share, int shares) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof(allowed), &allowed);
  const int count = CPU_COUNT(&allowed);
  const int first = share * count / shares;
  const int end = std::max(first + 1, (share + 1) * count / shares);
  for (int core = 0, rank = 0; core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &allowed)) continue;
    if (rank < first || rank >= end) CPU_CLR(core, &allowed);
    ++rank;
  }
  sched_setaffinity(0, sizeof(allowed), &allowed);
}

void LowerThreadPriority() { setpriority(PRIO_PROCESS, 0, 19); }  // Per thread, on Linux.

void AllowManyConnections() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void RetainFreedMemory() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

}  // namespace deguv
