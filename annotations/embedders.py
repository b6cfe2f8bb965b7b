"""Embedders turn a clip into a unit vector, so that clips of one voice have a high cosine."""

from pathlib import Path
from typing import Protocol

import numpy as np

from annotations.features import cepstra, features_of
from annotations.gmm import Gmm
from annotations.hashes import sha256_of
from annotations.models import CAMPPLUS, has_gpu, load_onnx, locate
from annotations.samples import Floats, unit
from annotations.speechbrain_embedder import PUBLISHED, SpeechBrainEmbedder
from annotations.speedups import faster, gates_by_segment, integer_convolutions
from annotations.trained import Enhancer, card_in, card_of
from schemas.errors import UnreadableFile
from schemas.span import RATE
from schemas.thresholds import KNOWN
from schemas.training import Features

BUILTIN_WEIGHTS = Path(__file__).with_name("builtin.npz")
LONGEST_S = 40


class Embedder(Protocol):
    def __call__(self, samples: Floats) -> Floats: ...


class OnnxEmbedder:
    """A 3D-Speaker or WeSpeaker model, which takes filter banks less their mean, or one that `train` wrote."""

    def __init__(self, path: Path) -> None:
        self._session = load_onnx(path)
        port, card = self._session.get_inputs()[0], card_in(self._session, path)
        if len(port.shape) != 3 or not isinstance(port.shape[2], int):
            raise UnreadableFile(f"{path} is no speaker embedder: it takes {port.shape}, not [batch, frames, bands]")
        framework = self._session.get_modelmeta().custom_metadata_map.get("framework")
        wespeaker = framework == "wespeaker" or (framework is None and port.name == "feats")
        usual = Features(bands=port.shape[2], window="hamming" if wespeaker else "povey")
        self._input, self._gain = port.name, np.float32(32768 if wespeaker else 1)
        self._features = (card and card.features) or usual

    def __call__(self, samples: Floats) -> Floats:
        features = features_of(samples * self._gain, self._features)
        return unit(self._session.run(None, {self._input: features[None]})[0][0])


class EnhancedEmbedder:
    """An enhancer on top of the embedder that its card names."""

    def __init__(self, path: Path, models: Path | None) -> None:
        self._enhancer = Enhancer(path)
        base, key = Path(self._enhancer.card.base or ""), self._enhancer.card.base_key
        # A SpeechBrain folder is code, so a file that came from somebody else must not be able to name one.
        if str(base) not in (*KNOWN, *PUBLISHED):
            places = (path.with_name(base.name), base)
            if not (same := [place for place in places if place.is_file() and sha256_of(place) == key]):
                raise UnreadableFile(f"{path} enhances the model file {base}. Put that, unchanged, in the same folder.")
            base = same[0].absolute()
        self._base = load_embedder(str(base), models)

    def __call__(self, samples: Floats) -> Floats:
        return np.asarray(self._enhancer(self._base(samples)[None])[0])


class BuiltinEmbedder:
    """GMM supervectors, projected onto what tells speakers apart. benchmarks/train_builtin.py fits both."""

    def __init__(self) -> None:
        with np.load(BUILTIN_WEIGHTS) as stored:
            self._ubm = Gmm(stored["weights"], stored["means"], stored["variances"])
            self._centre, self._projection = stored["centre"], stored["projection"].astype(np.float32)

    def __call__(self, samples: Floats) -> Floats:
        return unit((supervector(self._ubm, builtin_features(samples)) - self._centre) @ self._projection)


def builtin_features(samples: Floats) -> Floats:
    return cepstra(samples, 30)


def supervector(ubm: Gmm, frames: Floats) -> Floats:
    """How far the frames move each mean, scaled so that distance bounds the divergence between two mixtures."""
    shifts = ubm.adapted(frames, relevance=4).means - ubm.means  # less than usual, since clips are short
    return unit((shifts * np.sqrt(ubm.weights[:, None] / ubm.variances)).ravel())


def embed_whole(embedder: Embedder, samples: Floats) -> Floats:
    """A clip of any length. Memory grows with what a model hears at once, so a long one is the mean of its parts."""
    parts = np.array_split(np.resize(samples, max(len(samples), RATE // 2)), len(samples) // (LONGEST_S * RATE) + 1)
    return unit(np.sum([embedder(part) for part in parts], axis=0))


def load_embedder(name: str, models: Path | None = None, *, exact: bool = True) -> Embedder:
    """By a known name, or the path of an ONNX file or of a SpeechBrain model's folder.

    Unless it must be `exact`, CAM++ runs in integers.
    """
    if name in PUBLISHED or (name not in KNOWN and Path(name).is_dir()):
        return SpeechBrainEmbedder(name)
    if name == "builtin":
        return BuiltinEmbedder()
    if name == "campplus":
        path = faster(locate(CAMPPLUS, models), gates_by_segment)
        return OnnxEmbedder(path if exact or has_gpu() else faster(path, integer_convolutions))
    card = card_of(str(Path(name).absolute()))
    return EnhancedEmbedder(Path(name), models) if card and card.base else OnnxEmbedder(Path(name))
