#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

int main() {
    thrust::device_vector<int> values(20000);
    thrust::sequence(values.begin(), values.end(), 19999, -1);
    thrust::sort(values.begin(), values.end());
    thrust::inclusive_scan(values.begin(), values.end(), values.begin());
    return values[1000] == 1000 * 1001 / 2 ? 0 : 1;
}
