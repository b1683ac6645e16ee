// What this process may use.
#pragma once

#include <cstdint>

namespace deguv {

// Both respect a container's limits (cgroup v2).
int AvailableCores();
int64_t AvailableMemoryBytes();

// Keeps the calling thread, and every thread that it starts, on its present core.
void StayOnOneCore();

// Keeps them on one of so many equal shares of its cores, or on one core if there are too few.
void StayOnShareOfCores(int share, int shares);

// Gives the calling thread only the time that others leave over.
void LowerThreadPriority();

// Every connection takes a file descriptor, and the usual soft limit is 1,024.
void AllowManyConnections();

// Stops malloc returning memory to the system. Each update frees and allocates the same large
// tensors, and faulting their pages in again would cost as much as the arithmetic.
void RetainFreedMemory();

}  // namespace deguv
