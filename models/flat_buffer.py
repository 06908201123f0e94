"""Many arrays laid end to end in one, so that a single message carries them all."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import chainer
import numpy


class FlatBuffer:
    """Room for arrays shaped like `templates`, on their device.

    It is float32, which MPI can add and which holds every float16 exactly.
    """

    def __init__(self, templates: Sequence[Any]) -> None:
        self._xp = chainer.backend.get_array_module(templates[0])
        ends = numpy.cumsum([template.size for template in templates]).tolist()
        self.array = self._xp.empty(ends[-1], numpy.float32)
        self.parts = [
            self.array[end - template.size : end].reshape(template.shape)
            for template, end in zip(templates, ends, strict=True)
        ]
        self._pinned: numpy.ndarray | None = None

    def gather(self, arrays: Sequence[Any], scale: float = 1.0) -> None:
        """Fill the buffer with `arrays` times `scale`. None stands for zeros."""
        for part, array in zip(self.parts, arrays, strict=True):
            if array is None:
                part.fill(0)
            else:
                self._xp.multiply(array, numpy.float32(scale), out=part)

    def scatter(self, arrays: Sequence[Any]) -> None:
        """Copy the buffer back into `arrays`."""
        for part, array in zip(self.parts, arrays, strict=True):
            array[...] = part

    @contextlib.contextmanager
    def exposed(self, through_host: bool) -> Iterator[Any]:
        """The buffer as memory that MPI may read and write until the block ends."""
        if self._xp is numpy:
            yield self.array
        elif through_host:
            if self._pinned is None:
                memory = self._xp.cuda.alloc_pinned_memory(self.array.nbytes)
                self._pinned = numpy.frombuffer(memory, numpy.float32, self.array.size)
            self.array.get(out=self._pinned)
            yield self._pinned
            self.array.set(self._pinned)
        else:
            # MPI knows nothing of CUDA streams.
            self._xp.cuda.get_current_stream().synchronize()
            yield self.array
