import json

import pytest

from stepchem.errors import StepchemError
from stepchem.models.architecture import Architecture
from stepchem.training.flags import parse_flags
from stepchem.training.settings import DEFAULTS, Settings, new_settings, resumed_settings


def given(line):
    return parse_flags(line.split()).given


def new(line="", ranks=1, inherited=None):
    return new_settings(given(line), ranks, inherited)


def resumed(first, second, ranks=2):
    saved = Settings.from_json(json.loads(json.dumps(new(first, ranks=2).to_json())))
    return resumed_settings(given(second), ranks, saved)


def test_the_original_command_line_means_what_it_meant():
    settings = new(
        "-b 20 -e 3 --lr 1e-4 --pairlr 1e-3 --decay_iter 40000 -f 2 --gwm False --hdim 50 "
        "--concat_hidden true --weight_tying true --n_layers 2 --nn_hidden_dim 20 --topK 7 "
        "--size normal",
        ranks=3,
    )
    assert settings.architecture == Architecture(
        hdim=50, n_layers=2, nn_hidden_dim=20, topK=7,
        gwm=False, concat_hidden=True, weight_tying=True,
    )  # fmt: skip
    assert (settings.global_batch, settings.epoch, settings.frequency) == (60, 3, 2)
    assert (settings.lr, settings.pairlr, settings.decay_iter) == (1e-4, 1e-3, 40000)


def test_the_pair_rate_follows_the_rate():
    assert new("--lr 0.007").pairlr == 0.007


def test_defaults_follow_the_device():
    assert (new().batch_size, new().communicator) == (DEFAULTS["cpu"]["batch_size"], "flat")
    gpu = new("--gpu")
    assert (gpu.batch_size, gpu.communicator) == (DEFAULTS["gpu"]["batch_size"], "pure_nccl")


def test_a_gpu_communicator_on_a_cpu_is_named_as_what_runs():
    assert new("--communicator pure_nccl").communicator == "flat"


def test_training_files_may_be_listed_and_repeated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = new("--train_path a b --train_path a").train_path
    assert paths == [str(tmp_path / name) for name in "aba"]


@pytest.mark.parametrize(
    "line",
    ["--epoch 0", "--lr nan", "--lr -1", "--dropout 1", "--gwm maybe", "--frequency 0",
     "--hdim 1.5", "--seed -1", "--snapshot_minutes 11", "--communicator pigeon", "--float16",
     "--nonsense"],
)  # fmt: skip
def test_a_bad_flag_is_named(line):
    with pytest.raises(StepchemError, match=line.split()[0]):
        new(line)


def test_fine_tuning_takes_the_architecture_and_a_gentler_rate():
    small = Architecture(hdim=8)
    assert new(inherited=small).architecture == small
    assert new(inherited=small).lr == new(inherited=small).pairlr < new().lr
    assert new("--lr 0.5 --hdim 8", inherited=small).lr == 0.5
    with pytest.raises(StepchemError, match=r"--hdim 16 conflicts with the model .* has 8"):
        new("--hdim 16", inherited=small)


def test_resuming_alone_or_with_the_same_flags_keeps_every_setting():
    line = "-b 5 -e 4 --hdim 8 --gwm false --gpu --float16 --threads 2 --column a --train_path x"
    assert resumed(line, "") == resumed(line, line) == new(line, ranks=2)


@pytest.mark.parametrize(
    "flag",
    ["--lr 0.5", "--pairlr 0.5", "--decay_iter 9", "--seed 1", "--dropout 0.7", "--hdim 9",
     "--gwm false", "--size debug", "--weight_decay 0.9", "--epoch 3", "--batch_size 6",
     "--sheet two"],
)  # fmt: skip
def test_a_flag_that_conflicts_with_the_snapshot_is_named(flag):
    with pytest.raises(StepchemError, match=f"{flag} .*conflicts with the snapshot"):
        resumed("-b 5 -e 4", flag)


@pytest.mark.parametrize("line", ["", "-b 8", "-b 4"])
def test_the_global_batch_stays_at_another_rank_count(line):
    settings = resumed("-b 8 --threads 4", line, ranks=4)
    assert (settings.global_batch, settings.threads) == (16, None)


def test_a_run_moves_between_devices_only_when_asked():
    assert resumed("--gpu", "").gpu
    assert resumed("--gpu --float16", "--cpu").communicator == "flat"
    assert resumed("", "--gpu").communicator == "pure_nccl"
    assert resumed("", "--gpu").global_batch == new(ranks=2).global_batch


def test_a_model_file_learns_no_folder_names(tmp_path):
    settings = new(f"--train_path {tmp_path}/a.csv --init {tmp_path}/m.npz")
    assert settings.provenance()["train_path"] == ["a.csv"]
    assert str(tmp_path) not in json.dumps(settings.provenance())
