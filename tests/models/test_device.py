import os
import subprocess
import sys
from pathlib import Path

import pytest
from chainer.backends import cuda

from stepchem.errors import StepchemError
from stepchem.models.device import out_of_memory


def test_without_a_gpu_there_is_one_line_and_no_fall_back(model_path):
    command = [sys.executable, "-m", "stepchem", "predict", "--gpu", "--model", model_path, "CO"]
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    result = subprocess.run(command, env=hidden, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert len(result.stderr.splitlines()) == 1
    assert "--gpu" in result.stderr


def test_a_full_gpu_is_explained_and_other_errors_pass():
    with pytest.raises(StepchemError, match="lower --batch_size"), out_of_memory():
        raise RuntimeError("CUBLAS_STATUS_ALLOC_FAILED")
    with pytest.raises(KeyError), out_of_memory():
        raise KeyError("something else")


@pytest.mark.skipif(not (cuda.available and cuda.cupy.is_available()), reason="needs a GPU")
def test_the_gpu_check_passes():
    subprocess.run([sys.executable, Path(__file__).parents[2] / "scripts/gpu_check"], check=True)
