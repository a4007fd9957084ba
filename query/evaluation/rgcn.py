"""Label the nodes of a graph with the relational graph convolutional network of Li et al. (2019)."""

from collections.abc import Sequence

import psutil
import torch
from torch import Tensor

from wordstill.db.errors import InputError

HIDDEN, EPOCHS, RATE, SMOOTHING = 32, 50, 0.001, 0.1
BYTES_PER_WEIGHT = 16  # Four floats: the weight, its gradient and Adam's two moments.

TypedEdge = tuple[int, int, int]  # source, type, target


class Graph:
    """A graph with typed edges, indexed for convolution.

    A "slot" collects the edges of one type that lead into one node. Types that have the same number of slots
    make up a "block", and are multiplied by their weights in one batch.
    """

    def __init__(self, nodes: int, edges: Sequence[TypedEdge]) -> None:
        self.nodes, self.edges = nodes, edges
        incoming: dict[int, dict[int, list[int]]] = {}
        for source, kind, target in [*edges, *((node, -1, node) for node in range(nodes))]:
            incoming.setdefault(kind, {}).setdefault(target, []).append(source)
        self.types = sorted(incoming, key=lambda kind: len(incoming[kind]))
        sizes, counts = torch.tensor([len(incoming[kind]) for kind in self.types]).unique(return_counts=True)
        self.blocks: list[tuple[int, int]] = list(zip(counts.tolist(), sizes.tolist(), strict=True))
        slots = [slot for kind in self.types for slot in incoming[kind].items()]
        self._targets = torch.tensor([target for target, _ in slots])
        self._sources = torch.tensor([source for _, sources in slots for source in sources])
        self._starts = torch.tensor([0, *(len(sources) for _, sources in slots[:-1])]).cumsum(0)

    def convolve(self, states: Tensor, weights: Sequence[Tensor]) -> Tensor:
        """Return, for each node, the sum over edge types of the mean message that it receives.

        `weights` has a tensor of the shape (types, in, out) for each block.
        """
        means = torch.nn.functional.embedding_bag(self._sources, states, self._starts, mode="mean")
        parts = means.split([types * slots for types, slots in self.blocks])
        products = (part.unflatten(0, (len(own), -1)) @ own for part, own in zip(parts, weights, strict=True))
        messages = torch.cat([product.flatten(0, 1) for product in products])
        return messages.new_zeros(self.nodes, messages.shape[1]).index_add(0, self._targets, messages)

    def siblings(self, centres: set[int]) -> list[list[int]]:
        """Return the groups of nodes that have edges of one type and direction to the same centre."""
        groups: dict[tuple[int, int, str], list[int]] = {}
        for source, kind, target in self.edges:
            groups.setdefault((target, kind, "in"), []).append(source)
            groups.setdefault((source, kind, "out"), []).append(target)
        return [group for (centre, _, _), group in groups.items() if len(group) > 1 and centre in centres]


def train(graph: Graph, features: Tensor, labels: Tensor, known: list[int], seed: int) -> Tensor:
    """Train the network on the labels of the `known` nodes, and return the logits of every node."""
    rng = torch.Generator().manual_seed(seed % 2**63)
    shapes = [(features.shape[1], HIDDEN), (HIDDEN, HIDDEN), (HIDDEN, labels.shape[1])]
    needed = BYTES_PER_WEIGHT * len(graph.types) * sum(inputs * outputs for inputs, outputs in shapes)
    if needed > (free := psutil.virtual_memory().available):
        raise InputError(
            f"The network for this ontology needs {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB "
            "is free. Choose another with --dataset, or use a larger machine."
        )
    layers = [_weights(graph, *shape, rng) for shape in shapes]
    parameters = [block for layer in layers for block in layer]
    optimiser = torch.optim.Adam(parameters, RATE, fused=True)
    groups = graph.siblings(set(known))
    sizes = [len(group) for group in groups]

    def forward() -> Tensor:
        states = features
        for layer in layers[:-1]:
            states = graph.convolve(states, layer).relu()
        return graph.convolve(states, layers[-1])

    for _ in range(EPOCHS):
        optimiser.zero_grad()
        logits = forward()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits[known], labels[known])
        sibling_logits = logits[[node for group in groups for node in group]]
        penalty = sum(torch.pdist(group, 1).mean() for group in sibling_logits.split(sizes))
        (loss + SMOOTHING * penalty / len(known)).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1)
        optimiser.step()
    with torch.no_grad():
        return forward()


def _weights(graph: Graph, inputs: int, outputs: int, rng: torch.Generator) -> list[Tensor]:
    """Initialise one layer's weights, as a tensor for each block.

    The bound is Glorot's for ReLU, computed over all edge types together as the authors compute it.
    """
    bound = (12 / ((inputs + len(graph.types)) * outputs)) ** 0.5
    return [
        torch.empty(types, inputs, outputs).uniform_(-bound, bound, generator=rng).requires_grad_()
        for types, _ in graph.blocks
    ]
