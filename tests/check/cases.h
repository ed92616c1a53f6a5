// A case is a function that the program runs by its name. One named bug_* has a line that ends in `// NAME: KIND`.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

struct Case {
    const char *name;
    void (*run)();
};

static std::vector<Case> cases;
static std::vector<void *> owned;

#define CASE(name)                                                  \
    static void name();                                             \
    static int name##_listed = (cases.push_back({#name, name}), 0); \
    static void name()

template <typename T = int> static T *unset(size_t count) {
    T *buffer;
    cudaMalloc(&buffer, count * sizeof(T));
    owned.push_back(buffer);
    return buffer;
}

template <typename T = int> static T *zeros(size_t count) {
    T *buffer = unset<T>(count);
    cudaMemset(buffer, 0, count * sizeof(T));
    cudaDeviceSynchronize();
    return buffer;
}

template <typename T> static void fetch(const T *buffer, size_t count) {
    std::vector<char> copy(count * sizeof(T));
    cudaMemcpy(copy.data(), buffer, copy.size(), cudaMemcpyDeviceToHost);
}

static cudaStream_t apart() {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

int main(int, char **words) {
    for (Case each : cases)
        if (strcmp(each.name, words[1]) == 0)
            each.run();
    cudaError_t status = cudaGetLastError();
    status = status ? status : cudaDeviceSynchronize();
    for (void *buffer : owned)
        cudaFree(buffer);
    return status != cudaSuccess;
}
