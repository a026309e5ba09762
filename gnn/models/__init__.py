"""The registry. A new model is one file and one line here, and inherits the shared tests."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from mirlink.core.errors import InputError
from mirlink.gnn.graph.network import Network
from mirlink.gnn.models.base import AnyModel, Config
from mirlink.gnn.models.counting import PathCounts, Popularity
from mirlink.gnn.models.couplemda import CoupleMDA
from mirlink.gnn.models.encoders import HAN, HGT, RGCN, SimpleHGN
from mirlink.gnn.models.gonnmda import GONNMDA
from mirlink.gnn.models.mignn2cds import MiGNN2CDS
from mirlink.gnn.models.mirlink import Mirlink
from mirlink.gnn.models.ncnc import NCNC

DEFAULT = "mirlink"
MODELS: dict[str, type[AnyModel]] = {
    "mirlink": Mirlink,
    "couplemda": CoupleMDA,
    "gonnmda": GONNMDA,
    "mignn2cds": MiGNN2CDS,
    "popularity": Popularity,
    "dwpc": PathCounts,
    "rgcn": RGCN,
    "hgt": HGT,
    "han": HAN,
    "simple-hgn": SimpleHGN,
    "ncnc": NCNC,
}

_MAY_BE_ZERO = ("epochs", "layers", "neighbours", "attended_instances")
_SHARES = ("dropout", "share", "decay")


@dataclass(frozen=True)
class Recipe:
    """A model with its options settled."""

    name: str
    model: type[AnyModel]
    config: Config
    notes: tuple[str, ...] = ()
    """A sentence for each option in its name that no longer has an effect."""

    def build(self, network: Network) -> AnyModel:
        return self.model(network, self.config).to(network.device)


def names() -> list[str]:
    return [name + suffix for name, model in MODELS.items() for suffix in ("", *model.variants)]


def recipe(text: str) -> Recipe:
    """Read a name with any variant and options, as in `couplemda-link:width=64`."""
    chosen, _, options = text.strip().lower().partition(":")
    for name, model in MODELS.items():
        retired = {f"-{key}": {key: False} for key in model.retired}
        for suffix, preset in {"": {}, **retired, **model.variants}.items():
            if name + suffix == chosen:
                given = dict(preset) | dict(_option(model, o) for o in options.split(",") if o)
                ignored = sorted(given.keys() & model.retired)
                notes = tuple(f"The option `{key}` is gone, and has no effect." for key in ignored)
                config = replace(model.defaults, **{k: given[k] for k in given.keys() - ignored})
                return Recipe(text.strip().lower(), model, config, notes)
    raise InputError(f"There is no model {chosen!r}. Choose from: {', '.join(names())}.")


def recorded(text: str, config: Mapping[str, Any]) -> Recipe:
    """A run's recipe, with the options that it had, whatever the defaults are now."""
    current = recipe(text)
    held = {key: config[key] for key in asdict(current.config).keys() & config.keys()}
    return replace(current, config=replace(current.config, **held))


def _option(model: type[AnyModel], option: str) -> tuple[str, Any]:
    key, _, text = (part.strip() for part in option.partition("="))
    if key in model.retired:
        return key, text
    current = asdict(model.defaults)
    try:
        kind = type(current[key])
        value = {"true": True, "false": False}[text] if kind is bool else kind(text)
        least = 1 if kind is int and key not in _MAY_BE_ZERO else 0
        if kind in (int, float) and not least <= value <= (1 if key.endswith(_SHARES) else 100_000):
            raise ValueError(value)
        return key, value
    except (KeyError, ValueError) as error:
        defaults = ", ".join(f"{key}={value}".lower() for key, value in current.items())
        raise InputError(
            f"Cannot use the option {option!r}. The options are: {defaults}."
        ) from error
