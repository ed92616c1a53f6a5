"""tinygrad: a network learns which side of a curve a point is on. The steps after the second replay as a CUDA graph."""

import numpy as np
from tinygrad import Context, Device, Tensor, TinyJit, nn

assert Device.DEFAULT == "CUDA"
Tensor.manual_seed(1)
random = np.random.default_rng(1)

a, b = random.integers(-9, 9, (2, 32, 32)).astype(np.float32)
np.testing.assert_array_equal((Tensor(a) @ Tensor(b)).numpy(), a @ b)

points = random.uniform(-1, 1, (256, 2)).astype(np.float32)
sides = (points[:, 0] * points[:, 1] > 0).astype(np.int32)
x, y = Tensor(points).realize(), Tensor(sides).realize()
layers = [nn.Linear(2, 32), Tensor.relu, nn.Linear(32, 2)]
optimiser = nn.optim.SGD(nn.state.get_parameters(layers), lr=0.3, momentum=0.9)


@TinyJit
def step():
    optimiser.zero_grad()
    loss = x.sequential(layers).sparse_categorical_crossentropy(y).backward()
    return loss.realize(*optimiser.schedule_step())


with Context(TRAINING=1):
    losses = [step().item() for _ in range(100)]
accuracy = (x.sequential(layers).numpy().argmax(1) == sides).mean()
print(f"loss {losses[0]:.3f} to {losses[-1]:.3f}, accuracy {accuracy:.2f}")
assert losses[-1] < losses[0] / 4 and accuracy > 0.95
