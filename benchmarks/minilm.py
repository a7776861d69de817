"""The peer for telling senses apart: all-MiniLM-L6-v2, embedding contexts."""

import time
from collections.abc import Sequence

import numpy as np

from .environment import usable_cores
from .priors import PRIOR

_BATCH = 32


def minilm_rate(contexts: Sequence[str]) -> float:
    """Contexts embedded a second on every core, with like lengths batched to spare padding."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    settings = Tokenizer.from_file(hf_hub_download(PRIOR, "tokenizer.json"))
    settings.padding = None  # it would pad every context to 128 tokens
    tokenizer = settings.compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = usable_cores()
    session = onnxruntime.InferenceSession(hf_hub_download(PRIOR, "onnx/model.onnx"), options)

    def embed(texts: Sequence[str]) -> None:
        for start in range(0, len(texts), _BATCH):
            batch = [each.ids for each in tokenizer.encode_batch(texts[start : start + _BATCH])]
            width = max(map(len, batch))
            ids = np.array([np.pad(row, (0, width - len(row))) for row in batch])
            mask = (ids > 0).astype(np.int64)
            session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})

    ordered = sorted(contexts, key=lambda context: len(tokenizer.encode(context).ids))
    embed(ordered[:_BATCH])
    started = time.perf_counter()
    embed(ordered)
    return len(ordered) / (time.perf_counter() - started)
