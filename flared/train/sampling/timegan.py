"""TimeGAN (Yoon et al., 2019): made-up flaring windows that move as the real ones do."""

from collections.abc import Callable

import numpy as np
from pydantic import Field

from flared.domain.arrays import Floats, Mask
from flared.plugin.options import Options
from flared.plugin.steps import Sampled
from flared.represent.chunks import need_series, without_gaps
from flared.train.research import research_extra

with research_extra():
    import torch
    from torch import Tensor, nn
    from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss

# A discriminator that is this good already waits for the generator.
_GOOD_ENOUGH = 0.15


class TimeGan(Options):
    """Brings the flaring samples up to ``growth`` times their number.

    They never come to outnumber the quiet ones, or ``limit``. Each of the three phases of training
    takes ``iterations`` steps.
    """

    growth: float = Field(8, ge=1)
    limit: int = Field(10_000, ge=1)
    iterations: int = Field(200, ge=1)
    hidden: int = Field(24, ge=1, le=1024)
    batch: int = Field(32, ge=2)
    rate: float = Field(1e-2, gt=0)

    def sample(self, windows: Floats, labels: Mask, peak_flux: Floats, seed: int) -> Sampled:
        need_series("timegan", windows.shape[1:], 2)
        rows, real = np.arange(len(windows)), windows[labels][without_gaps(windows[labels])]
        goal = min(int(self.growth * labels.sum()), self.limit, int((~labels).sum()))
        if len(real) < 2 or (count := goal - int(labels.sum())) <= 0:
            return Sampled(rows)
        low, high, mean, deviation = (
            it(real.astype(np.float64), axis=(0, 2), keepdims=True)
            for it in (np.min, np.max, np.mean, np.std)
        )
        # On the paper's scale of 0 to 1, windows differ so little that a short training can learn
        # nothing but their mean, and then makes every window the same.
        scores = (real - mean) / np.where(deviation > 0, deviation, 1)
        # The networks take some steps to settle, which would put a spike at each window's start.
        run_up = real.shape[2] // 4
        padded = np.pad(scores, [(0, 0), (0, 0), (run_up, 0)], "reflect")
        series = torch.tensor(padded, dtype=torch.float32)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            networks = _Networks(padded.shape[1], padded.shape[2], self.hidden)
            networks.learn(series.mT.contiguous(), self)
            with torch.no_grad():
                made = networks.recovery(networks.supervisor(networks.imagine(count)))[:, run_up:]
        return Sampled(rows, np.clip(made.mT.numpy() * deviation + mean, low, high))


class _Stage(nn.Module):
    """From one series to another. On a CPU, torch's LSTM is several times quicker than its GRU."""

    def __init__(self, inputs: int, hidden: int, outputs: int, *, bounded: bool = True) -> None:
        super().__init__()
        self.cell = nn.LSTM(inputs, hidden, batch_first=True)
        self.head = nn.Sequential(nn.Linear(hidden, outputs), *[nn.Sigmoid()] * bounded)

    def forward(self, series: Tensor) -> Tensor:
        return self.head(self.cell(series)[0])


class _Networks:
    """Series are shaped (samples, time, channels), and standardised."""

    def __init__(self, channels: int, steps: int, hidden: int) -> None:
        self._shape = steps, channels
        self.embedder = _Stage(channels, hidden, hidden)
        self.recovery = _Stage(hidden, hidden, channels, bounded=False)
        self.generator = _Stage(2 * channels, hidden, hidden)
        self.supervisor = _Stage(hidden, hidden, hidden)
        self.discriminator = _Stage(hidden, hidden, 1, bounded=False)

    def imagine(self, count: int) -> Tensor:
        """Latent series from noise. Half of it lasts the whole window, as a region's size does."""
        lasting = torch.randn(count, 1, self._shape[1]).expand(count, *self._shape)
        return self.generator(torch.cat([lasting, torch.rand(count, *self._shape)], dim=2))

    def learn(self, series: Tensor, options: TimeGan) -> None:
        def draw() -> Tensor:
            return series[torch.randint(len(series), (options.batch,))]

        embed = _descent(options.rate, self.embedder, self.recovery)
        supervise = _descent(options.rate, self.supervisor)
        generate = _descent(options.rate / 2, self.generator, self.supervisor)
        discriminate = _descent(options.rate / 2, self.discriminator)
        for _ in range(options.iterations):
            real = draw()
            embed(self._recovery_loss(real, self.embedder(real)))
        for _ in range(options.iterations):
            supervise(self._next_step_loss(self.embedder(draw()).detach()))
        for _ in range(options.iterations):
            real = draw()
            latent = self.embedder(real)
            embed(self._recovery_loss(real, latent) + 0.1 * self._next_step_loss(latent))
            latent = latent.detach()
            raw = self.imagine(len(real))
            supervised = self.supervisor(raw)
            fakes = torch.cat([raw, supervised])
            generate(
                2 * self._judged(fakes, 1)
                + 100 * self._next_step_loss(latent).sqrt()
                + 100 * _moment_loss(self.recovery(supervised), real)
            )
            loss = self._judged(latent, 1) + 2 * self._judged(fakes.detach(), 0)
            if loss > _GOOD_ENOUGH:
                discriminate(loss)

    def _recovery_loss(self, real: Tensor, latent: Tensor) -> Tensor:
        return 10 * mse_loss(self.recovery(latent), real).sqrt()

    def _next_step_loss(self, latent: Tensor) -> Tensor:
        return mse_loss(self.supervisor(latent)[:, :-1], latent[:, 1:])

    def _judged(self, latent: Tensor, truth: int) -> Tensor:
        verdicts = self.discriminator(latent)
        return binary_cross_entropy_with_logits(verdicts, torch.full_like(verdicts, truth))


def _moment_loss(fake: Tensor, real: Tensor) -> Tensor:
    fake_spread, real_spread = ((it.var(dim=0) + 1e-6).sqrt() for it in (fake, real))
    return (fake_spread - real_spread).abs().mean() + (fake - real).mean(dim=0).abs().mean()


def _descent(rate: float, *stages: _Stage) -> Callable[[Tensor], None]:
    """What takes one step down a loss, changing only these stages."""
    parameters = [it for stage in stages for it in stage.parameters()]
    optimiser = torch.optim.Adam(parameters, rate, fused=True)

    def step(loss: Tensor) -> None:
        optimiser.zero_grad()
        torch.autograd.backward(loss, inputs=parameters)
        optimiser.step()

    return step
