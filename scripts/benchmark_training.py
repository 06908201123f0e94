"""Training as users run it: rates from the run's own log, start-up, memory and resuming."""

import functools
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from measuring import Bench, Row, seconds, start, stepchem, train, watch

from stepchem.dataset.cache import Store, load_store
from stepchem.dataset.readers import ReadOptions
from stepchem.parallel import available_cores

SHAPES = [
    "--hdim 100 --n_layers 3 --weight_tying false -b 20",
    "--hdim 128 --n_layers 4 -b 32 --topK 12 --step_hdim 64 --step_layers 1",
]
LARGE = 400_000


def rows(bench: Bench) -> Iterator[Row]:
    reactions = bench.reactions(2000)
    rate = len(reactions) / seconds(lambda: Store.in_memory("", reactions), 2)
    yield "featurising, one core", bench.rate(rate)
    started = time.perf_counter()
    count = len(load_store(str(bench.data), ReadOptions(), str).table)
    rate = count / (time.perf_counter() - started)
    yield f"building the cache, {available_cores()} cores", bench.rate(rate)

    for number, shape in enumerate(SHAPES):
        rate = best_epoch(bench, f"shape{number}", *shape.split())
        yield f"one core, {shape}", bench.rate(rate)
    one, two = best_epoch(bench, "one"), best_epoch(bench, "two", "--ranks", 2)
    # Two cores share caches and memory, so even runs that exchange nothing slow each other.
    with ThreadPoolExecutor() as pool:
        apart = sum(pool.map(functools.partial(best_epoch, bench), ["left", "right"]))
    yield "one core, defaults", bench.rate(one)
    for name, rate in (("two ranks", two), ("two separate runs at once", apart)):
        yield f"{name}, defaults", f"{bench.rate(rate)}, {rate / one:.2f} times one"

    tiny = "--train_path", bench.file(64), "--ranks", 2, "-e", 3, "--valid_path"
    for name, size in (("validating 2,000 and saving", 2000), ("saving alone", 1)):
        *_, before, last = train(bench.scratch / f"valid{size}", *tiny, bench.file(size))
        yield f"each epoch: {name}", f"{last['elapsed_time'] - before['elapsed_time']:.1f} s"
    resume = "train", "--resume", bench.scratch / "two", "--ranks", 2
    yield "reading a snapshot, from a cold start", f"{seconds(lambda: stepchem(*resume)):.1f} s"

    # A file that is named again is mapped again, and counts as that many more reactions.
    for copies in (1, -(-LARGE // count)):
        flags = "--train_path", *[bench.data] * copies, "--valid_path", bench.file(20)
        waited, memory = start_up("--out", bench.scratch / f"copies{copies}", "--ranks", 2, *flags)
        yield (
            f"{copies * count:,} reactions, warm cache",
            (f"first step after {waited:.1f} s, {memory:.0f} MB private per rank"),
        )


def best_epoch(bench: Bench, name: str, *flags: object) -> float:
    """Reactions/s in the fastest of four short epochs, with one thread for each rank."""
    data = "--train_path", bench.file(3200), "--valid_path", bench.file(20)
    log = train(bench.scratch / name, *data, "--threads", 1, "--epoch", 4, *flags)
    return max(entry["reactions_per_second"] for entry in log)


def start_up(*flags: object) -> tuple[float, float]:
    """The seconds until the table's heading, which precedes the first step, and the peak memory."""
    started = time.perf_counter()
    with start("train", *flags, stdout=subprocess.PIPE) as process:
        assert process.stdout
        next(line for line in process.stdout if line.lstrip().startswith("epoch"))
        waited = time.perf_counter() - started
        _, memory = watch(process, limit=10)
        process.terminate()
        process.communicate()
    return waited, memory
