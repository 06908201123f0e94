"""Predicting, evaluating and preparing, with the shipped model and on all cores."""

from collections.abc import Iterator

from measuring import Bench, Row, seconds, start, stepchem, watch

from stepchem import Predictor

AMIDE = "CC(=O)Cl.NCc1ccccc1"
USUAL = 1000


def rows(bench: Bench) -> Iterator[Row]:
    one, out = bench.file(1), bench.scratch
    cold = {
        "--help": ["--help"],
        "train --help": ["train", "--help"],
        "download --help": ["download", "--help"],
        "predict, one reaction": ["predict", AMIDE],
        "evaluate, one reaction": ["evaluate", "--input", one],
        "prepare, one reaction": ["prepare", "--input", one, "--output", out / "one.proc"],
    }
    for name, arguments in cold.items():
        yield f"cold start: {name}", f"{seconds(lambda a=arguments: stepchem(*a), 3):.2f} s"

    jobs = {
        "predict to .jsonl": ["predict", "--output", out / "out.jsonl"],
        "predict to .csv": ["predict", "--output", out / "out.csv"],
        "predict to .html": ["predict", "--output", out / "out.html"],
        "evaluate": ["evaluate"],
        "prepare": ["prepare", "--output", out / "out.proc"],
    }
    for name, arguments in jobs.items():
        for count in (USUAL, 10 * USUAL):
            took, memory = watch(start(*arguments, "--input", bench.file(count)))
            yield f"{name}, {count:,}", f"{bench.rate(count / took)}, {memory:.0f} MB"

    predictor = Predictor.load()
    yield (
        "Predictor, one reaction",
        f"{1e3 * seconds(lambda: predictor.predict([AMIDE]), 9):.1f} ms",
    )
    for name, mixtures in (
        ("10,000 reactions", bench.reactions(10_000)),
        ("mixtures of 10 atoms", ["CCC(=O)Cl.NCCCO"] * 1000),
        ("mixtures of 400 atoms", ["CCC(=O)Cl.N" + "C(C)C(=O)N" * 78 + "CCCC"] * 128),
    ):
        took = seconds(lambda m=mixtures: predictor.predict(m))
        yield f"Predictor, {name}", bench.rate(len(mixtures) / took)
