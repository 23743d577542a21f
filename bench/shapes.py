"""The workloads that make schedulers quadratic. Each function gives an experiment's platform and workload."""

import json
import random
from collections.abc import Callable
from pathlib import Path

Entries = tuple[object, object]


def saved(folder: Path, data: list[dict[str, object]], tasks: list[dict[str, object]]) -> str:
    path = folder / "workload.json"
    path.write_text(json.dumps({"data": data, "tasks": tasks}))
    return str(path)


def chain(_folder: Path, tasks: int) -> Entries:
    return "small-cluster", {"generator": "layered", "tasks": tasks, "width": 1, "parents": 1}


def bag(_folder: Path, tasks: int) -> Entries:
    return "small-cluster", {"generator": "bag", "tasks": tasks, "bytes": "1 MB"}


def readers(folder: Path, tasks: int) -> Entries:
    """One task writes an item, all the others read it, and the last writes it again."""
    draw = random.Random(tasks)
    reading: list[dict[str, object]] = [
        {"id": f"t{task}", "flops": draw.uniform(1e9, 2e9), "inputs": ["x"]} for task in range(tasks)
    ]
    writing: dict[str, object] = {"flops": 1e9, "updates": ["x"]}
    in_order = [writing | {"id": "first"}, *reading, writing | {"id": "last"}]
    return "small-cluster", saved(folder, [{"id": "x", "bytes": 1e6}], in_order)


def inputs(_folder: Path, tasks: int) -> Entries:
    return "small-cluster", {"generator": "fork-join", "stages": 1, "width": tasks, "bytes": "100 kB"}


def evictions(_folder: Path, tasks: int) -> Entries:
    """The GPU holds a quarter of one of the three matrices."""
    tiles = round(tasks ** (1 / 3))
    platform = {
        "extends": "workstation",
        "device_types": {"a100-pcie": {"memory": tiles * tiles // 4 * 8 * 1024**2}},
        "nodes": [{"name": "node", "devices": [{"type": "a100-pcie"}]}],
    }
    return platform, {"generator": "matmul", "tiles": tiles}


def copies(folder: Path, tasks: int) -> Entries:
    """Each of 2,048 workers on 32 nodes fetches an item from one of 32 stores, and all those copies slow each other.

    Tasks outlast a lone copy, or `heft` would leave workers unused at the smaller size.
    """
    draw = random.Random(tasks)
    platform = {
        "device_types": {"cpu": {"kind": "cpu", "speed": 1e10, "workers": 64}},
        "nodes": [
            {"name": "node", "count": 32, "devices": [{"type": "cpu"}]},
            {"name": "store", "count": 32, "devices": []},
        ],
        "network": {"bandwidth": "1 GB/s"},
    }
    data: list[dict[str, object]] = [
        {"id": f"d{task}", "bytes": draw.randint(10**6, 10**8), "home": f"store{draw.randrange(32)}"}
        for task in range(tasks)
    ]
    return platform, saved(folder, data, [{"id": f"t{n}", "flops": 1e9, "inputs": [f"d{n}"]} for n in range(tasks)])


def stream(_folder: Path, tasks: int) -> Entries:
    """Jobs of ten tasks, no two alike, which come faster than they are served."""
    job = {"generator": "layered", "tasks": 10, "width": 3, "bytes": "1 MB"}
    return "small-cluster", {"generator": "stream", "of": job, "jobs": tasks // 10, "mean_interval": "0.1 ms"}


# With the smaller number of tasks.
SHAPES: dict[str, tuple[Callable[[Path, int], Entries], int]] = {
    "a chain": (chain, 50_000),
    "a bag": (bag, 50_000),
    "readers of one item": (readers, 20_000),
    "inputs of one task": (inputs, 20_000),
    "a GPU that evicts": (evictions, 32_768),
    "2,048 copies at once": (copies, 8000),
    "a stream of jobs": (stream, 20_000),
}
