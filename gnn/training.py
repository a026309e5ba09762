"""The one training loop."""

import copy
import logging
import time
from dataclasses import dataclass

import numpy as np
import torch

from mirlink.core.errors import InputError, MirlinkError
from mirlink.gnn.links import Links
from mirlink.gnn.models import Recipe
from mirlink.gnn.models.base import AnyModel
from mirlink.gnn.network import Network

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Epoch:
    number: int
    loss: float
    validation: float | None
    seconds: float


@dataclass(frozen=True)
class Fit:
    model: AnyModel
    history: list[Epoch]
    best_epoch: int


def choose_device(name: str = "auto") -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    available = ["cpu", *(f"cuda:{n}" for n in range(torch.cuda.device_count()))]
    if {"cuda": "cuda:0"}.get(name, name) not in available:
        raise InputError(
            f"There is no device {name!r} here. Choose from: auto, {', '.join(available)}."
        )
    return torch.device(name)


def fit(
    recipe: Recipe,
    network: Network,
    seed: int,
    validation: Links | None = None,
    epochs: int | None = None,
) -> Fit:
    """Learn from the network's links: up to the best epoch on `validation`, or for `epochs`."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    config, model = recipe.config, recipe.build(network)
    epochs = config.epochs if epochs is None else epochs
    if not epochs or not list(model.parameters()):
        return Fit(model.eval(), [], 0)
    optimizer = torch.optim.Adam(
        model.parameters(), config.learning_rate, weight_decay=config.weight_decay
    )
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimizer, config.decay)
    history: list[Epoch] = []
    best_epoch, best_merit, best_weights = 0, -np.inf, None
    for number in range(1, epochs + 1):
        started = time.perf_counter()
        loss = _epoch(model.train(), optimizer, network, random)
        schedule.step()
        model.eval()
        with torch.no_grad():
            merit = model.merit(network, model.encode(network), validation) if validation else None
        history.append(Epoch(number, loss, merit, time.perf_counter() - started))
        shown = "" if merit is None else f"  validation {merit:.4f}"
        log.info(
            "  epoch %d/%d  loss %.4f%s  %.1f s", number, epochs, loss, shown, history[-1].seconds
        )
        if merit is None:
            best_epoch = number
        elif merit > best_merit:
            best_epoch, best_merit, best_weights = number, merit, copy.deepcopy(model.state_dict())
        elif number - best_epoch >= config.patience:
            break
    if best_weights:
        model.load_state_dict(best_weights)
    return Fit(model, history, best_epoch)


def _epoch(
    model: AnyModel, optimizer: torch.optim.Optimizer, network: Network, random: np.random.Generator
) -> float:
    losses = []
    for step in model.steps(network, random):
        shown = network.showing(step.visible, step.before)
        loss = model.loss(shown, model.encode(shown), step.hidden, random)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.detach())
    mean = float(torch.stack(losses).mean())
    if not np.isfinite(mean):
        raise MirlinkError("Training diverged. Try a lower rate, as in MODEL:learning_rate=0.001.")
    return mean
