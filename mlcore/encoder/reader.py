"""Gives documents their vectors: from the cache, or by running the encoder."""

import hashlib
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from weakref import WeakValueDictionary

import numpy as np
import torch
from torch import Tensor, nn

from mlcore.analysis.cache import Cache
from mlcore.analysis.readings import Reading
from mlcore.analysis.tokens import Analysis
from mlcore.encoder import FILE_NAMES
from mlcore.encoder.network import Passage, TokenEncoder
from mlcore.encoder.passages import Cutter
from mlcore.networks.devices import core_pool

_PASSAGES_AHEAD = 32
_GPU_BATCH = 32
_LEAST_LIKENESS = 0.97
_PROBE = (
    "The thin ZnO films were grown at 450 °C , and their band gap was measured by spectroscopy ."
)


class EncoderReader:
    """With `rounded`, a CPU multiplies in 8 bits, if this encoder's vectors survive that."""

    def __init__(
        self, files: Mapping[str, bytes], device: torch.device, cache: Cache, rounded: bool
    ) -> None:
        self._files = {name: files[name] for name in FILE_NAMES}
        self._device = device
        self._cache = cache
        self._rounded = rounded and device.type == "cpu"
        digest = hashlib.sha256()
        for content in self._files.values():
            digest.update(content)
        self._name = f"vectors 2 {digest.hexdigest()} {device.type} {self._rounded}"
        self.cutter = Cutter.from_files(files)
        # A project's versions have the same frozen encoder, and a worker holds several of them.
        if (encoder := _loaded.get((self._name, device))) is None:
            encoder = _loaded[self._name, device] = self._load()
        self._encoder = encoder
        self.size = encoder.size

    def read(self, analyses: Iterable[Analysis]) -> Iterator[Reading]:
        """In order. The cores work a little ahead of the caller."""
        waiting: deque[tuple[Analysis, Tensor | list[Future[Tensor]]]] = deque()
        try:
            for analysis in analyses:
                waiting.append((analysis, self._begin(analysis)))
                while waiting and _work_in(waiting) not in range(1, _PASSAGES_AHEAD):
                    yield self._finish(*waiting.popleft())
            while waiting:
                yield self._finish(*waiting.popleft())
        finally:
            for _, work in waiting:
                for future in work if isinstance(work, list) else ():
                    future.cancel()

    def to_files(self) -> dict[str, bytes]:
        return self._files

    def _begin(self, analysis: Analysis) -> Tensor | list[Future[Tensor]]:
        if not analysis.tokens:
            return torch.zeros(0, self.size, dtype=torch.float16)
        stored = self._cache.get(self._name, _words(analysis))
        if stored and len(stored) == 2 * self.size * len(analysis.tokens):
            return torch.frombuffer(bytearray(stored), dtype=torch.float16).view(-1, self.size)
        passages = self.cutter.cut(analysis)
        # Alone, a passage needs no padding, and its rounding does not depend on its neighbours.
        size = 1 if self._device.type == "cpu" else _GPU_BATCH
        batches = (passages[start : start + size] for start in range(0, len(passages), size))
        return [core_pool().submit(self._encode, batch) for batch in batches]

    def _finish(self, analysis: Analysis, work: Tensor | list[Future[Tensor]]) -> Reading:
        if isinstance(work, list):
            # torch would share even this among threads, and wait for the busy cores.
            joined = np.concatenate([future.result().numpy() for future in work])
            self._cache.put(self._name, _words(analysis), joined.tobytes())
            work = torch.from_numpy(joined)
        return Reading(analysis, work)

    @torch.no_grad()
    def _encode(self, passages: Sequence[Passage]) -> Tensor:
        vectors: Tensor = self._encoder(passages).to("cpu", torch.float16)
        return vectors

    @torch.no_grad()
    def _load(self) -> TokenEncoder:
        exact = TokenEncoder.from_files(self._files).to(self._device)
        if not self._rounded or torch.backends.quantized.engine not in ("x86", "fbgemm"):
            return exact
        with warnings.catch_warnings(action="ignore"):
            # Deprecated, but its successor needs a C++ compiler on the user's machine to be fast.
            from torch.ao import quantization

            settings = {nn.Linear: quantization.per_channel_dynamic_qconfig}
            rounded: TokenEncoder = quantization.quantize_dynamic(exact, settings)  # type: ignore[no-untyped-call]
        probe = [self.cutter.passage_of(_PROBE.split())]
        one, other = (vectors - vectors.mean(dim=0) for vectors in (exact(probe), rounded(probe)))
        return rounded if torch.cosine_similarity(one, other).mean() >= _LEAST_LIKENESS else exact


_loaded: WeakValueDictionary[tuple[str, torch.device], TokenEncoder] = WeakValueDictionary()


def _words(analysis: Analysis) -> str:
    """All of a document that its vectors rest on."""
    blocks = (analysis.tokens[block.start : block.stop] for block in analysis.blocks)
    return "\n".join(" ".join([token.text for token in tokens]) for tokens in blocks)


def _work_in(waiting: Iterable[tuple[Analysis, Tensor | list[Future[Tensor]]]]) -> int:
    """Nothing if the first document is ready, and otherwise how much has been begun."""
    sizes = [len(work) if isinstance(work, list) else 0 for _, work in waiting]
    return sum(max(size, 1) for size in sizes) if sizes[0] else 0
