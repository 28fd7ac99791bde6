"""Writes large input files, the same ones each time."""

import random
from pathlib import Path


def write_graph(path: Path, nodes: int) -> None:
    """A ring, which keeps it connected, with a random matching laid over it."""
    order = random.Random(1).sample(range(nodes), nodes)
    edges = [(node, (node + 1) % nodes) for node in range(nodes)] + list(zip(order[::2], order[1::2]))
    path.write_text("".join(f"{u} {v}\n" for u, v in edges))


def write_goal(path: Path, megabytes: int) -> None:
    """Dissemination rounds among 4,096 ranks, repeated until the file is large enough."""
    bits = 12
    ranks = 1 << bits
    with path.open("w") as file:
        file.write(f"num_ranks {ranks}\n")
        for rank in range(ranks):
            file.write(f"\nrank {rank} {{\n")
            # Every rank needs the same number of rounds; one takes about 75 bytes.
            for step in range(megabytes * 10**6 // (75 * ranks) + 1):
                distance, label = 1 << step % bits, 2 * step + 1
                file.write(f"l{label}: send 8b to {(rank + distance) % ranks} tag 0\n")
                if step:
                    file.write(f"l{label} requires l{label - 1}\n")
                file.write(f"l{label + 1}: recv 8b from {(rank - distance) % ranks} tag 0\n")
            file.write("}\n")


def write_msccl(path: Path, gpus: int) -> None:
    """An allgather round a ring, in place."""
    with path.open("w") as file:
        file.write(f'<algo name="ring" ngpus="{gpus}" coll="allgather" nchunksperloop="{gpus}" '
                   'nchannels="1" inplace="1">\n')
        for gpu in range(gpus):
            file.write(f'<gpu id="{gpu}" i_chunks="0" o_chunks="{gpus}" s_chunks="0">\n'
                       f'<tb id="0" send="{(gpu + 1) % gpus}" recv="{(gpu - 1) % gpus}" chan="0">\n')
            for step in range(gpus):
                kind = "s" if step == 0 else "r" if step == gpus - 1 else "rcs"
                chunk = (gpu - step) % gpus
                file.write(f'<step s="{step}" type="{kind}" srcbuf="o" srcoff="{chunk}" dstbuf="o" '
                           f'dstoff="{chunk}" cnt="1" depid="-1" deps="-1" hasdep="0"/>\n')
            file.write("</tb>\n</gpu>\n")
        file.write("</algo>\n")


def write_ping_pong(path: Path, rows: int) -> None:
    """A log in osu_latency's format, of a noisy link of 2 us and 10 GB/s."""
    noise = random.Random(1)
    lines = (f"{size} {(2 + size / 1e4) * noise.uniform(0.95, 1.05):.2f}\n"
             for size in range(64, 64 * (rows + 1), 64))
    path.write_text("# OSU MPI Latency Test\n# Size Latency (us)\n" + "".join(lines))


def write_flows(path: Path, nodes: int, count: int) -> None:
    """Flows of 10 kB to 10 MB, log-uniform, whose starts load links of 100 Gb/s by half.

    No pair comes twice, as cubesim sends a pair's messages one at a time and SimGrid side by side.
    """
    draws = random.Random(1)
    pairs = [divmod(pair, nodes - 1) for pair in draws.sample(range(nodes * (nodes - 1)), count)]
    sizes = [round(10 ** draws.uniform(4, 7)) for _ in pairs]
    microseconds = sum(sizes) / (nodes * 12_500 / 2)
    starts = sorted(draws.uniform(0, microseconds) for _ in pairs)
    lines = (f"{source}\t{(source + 1 + offset) % nodes}\t{size}\t{start:.3f}\n"
             for (source, offset), size, start in zip(pairs, sizes, starts))
    path.write_text("from\tto\tbytes\tstart (us)\n" + "".join(lines))
