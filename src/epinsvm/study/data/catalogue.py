"""The UCI data sets known by name. Their creators are credited in data/bundled/README.md."""

from typing import NamedTuple


class Entry(NamedTuple):
    title: str
    uci_id: int
    rows: int
    features: int
    positive: str
    positives: int
    files: tuple[str, ...]
    label_column: int = -1  # In the original files.
    id_column: int | None = None
    address: str | None = None  # Of the original, where ucimlrepo's table is not the data set.


_MONKS = "/static/public/70/monk+s+problems.zip"
_CLOUD = "/ml/machine-learning-databases/undocumented/taylor/cloud.data"

# MONK's training files are subsets of the test files, which hold each of the 432 cases once.
CATALOGUE = {
    "monks1": Entry("Monks1", 70, 432, 6, "1", 216, ("monks-1.test",), 0, -1, _MONKS),
    "monks2": Entry("Monks2", 70, 432, 6, "1", 142, ("monks-2.test",), 0, -1, _MONKS),
    "monks3": Entry("Monks3", 70, 432, 6, "1", 228, ("monks-3.test",), 0, -1, _MONKS),
    "spect": Entry("SPECT", 95, 267, 22, "1", 212, ("SPECT.train", "SPECT.test"), 0),
    "sonar": Entry("Sonar", 151, 208, 60, "M", 111, ("sonar.all-data",)),
    "ionosphere": Entry("Ionosphere", 52, 351, 34, "g", 225, ("ionosphere.data",)),
    "haberman": Entry("Haberman", 43, 306, 3, "2", 81, ("haberman.data",)),
    "wdbc": Entry("WDBC", 17, 569, 30, "M", 212, ("wdbc.data",), 1, 0),
    "cloud": Entry("Cloud", 155, 2048, 10, "first image", 1024, ("cloud.data",), address=_CLOUD),
    "spambase": Entry("Spambase", 94, 4601, 57, "1", 1813, ("spambase.data",)),
    "magic": Entry("MAGIC", 159, 19020, 10, "g", 12332, ("magic04.data",)),
}

# The SHA-256 of each set's values in canonical order; see `Dataset.digest`.
DIGESTS = {
    "monks1": "a9d7bcda332dc8c50c88c8b1a4fafbdeabe452c9b34e7fda943ca8e12b2bfff2",
    "monks2": "b3afee33286f03e47a240d1fbd75b12e71dc21358dd084705ed654857ccdb1ff",
    "monks3": "b04ed0262c3f257776a8d8b6641f902a6ad12bd09f6baea2da7be458d34ac01a",
    "spect": "cb83f67241c07691edced0c17b85a1842c220ede7905199d5838ea3fa96a414c",
    "sonar": "300584cb05748142bf7bd43989ad649d73ba06f62c740758cf4bba7a0ff9b4f3",
    "ionosphere": "5a9927d669ce50c1d49a425fd8eede6c6942c4a862c13bff4b336912630b5d8b",
    "haberman": "100895393563188184f57ddd5b479a5ea491d36085e0b904302d82534559e8d3",
    "wdbc": "2f49921511a0b37b3c4c8db92078c732a0e9c60f15d3204e5f1a705c6f886fce",
    "cloud": "038c8fa8fd893c92d4cb13f6619db84efee7dde33425afa92a0a3a9e6fc12d79",
    "spambase": "d11e7f283749168860aefc676a36ca84f9b0e9e3c7e710b0415f2f3c982f5286",
    "magic": "b2f46571c66fee4303d15792e5c0f7b0dc36adc6085945d07fea9621590397d9",
}
