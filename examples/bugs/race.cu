// The steps from each row of a picture to the next, with a barrier left out on purpose. The results
// are right whenever the warps happen to run in order. docs/tutorial.md mends it.
//
//     heddle check examples/bugs/race.cu
#include "../common.h"

constexpr int width = 32, height = 8;

__global__ void findSteps(const float* in, float* steps) {
  __shared__ float tile[height][width];
  const int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * width + x];
  // __syncthreads();
  const float above = y > 0 ? tile[y - 1][x] : 0;
  steps[y * width + x] = tile[y][x] - above;
}

int main() {
  const std::vector<float> picture = randomValues(width * height);
  const DeviceArray in(picture), steps(picture.size());
  findSteps<<<1, dim3(width, height)>>>(in.data(), steps.data());
  CHECK(cudaGetLastError());

  std::vector<float> expected = picture;
  for (size_t i = width; i < picture.size(); ++i) expected[i] -= picture[i - width];
  return verify("steps", steps.read().data(), expected, 0);
}
