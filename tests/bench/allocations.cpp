// Counts allocations by replacing the global `new`. A sanitizer has its own, and a hook instead.

#include "allocations.hpp"

#include <cstdlib>
#include <new>

namespace {

thread_local std::uint64_t allocationCount = 0;

} // namespace

std::uint64_t syncscope::bench::allocationsOnThisThread() {
    return allocationCount;
}

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SYNCSCOPE_SANITIZED
#endif
#endif

#ifdef SYNCSCOPE_SANITIZED

extern "C" void __sanitizer_malloc_hook(const volatile void* /*memory*/, std::size_t /*size*/) {
    ++allocationCount;
}

#else

void* operator new(std::size_t size) {
    ++allocationCount;
    if (void* memory = std::malloc(size == 0 ? 1 : size)) {
        return memory;
    }
    throw std::bad_alloc();
}

void operator delete(void* memory) noexcept {
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
    std::free(memory);
}

#endif
