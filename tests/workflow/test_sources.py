import gzip
import hashlib

import anndata
import numpy as np
import pytest

from common.dataset import select
from data import corpora, embed, ifnb
from data.archives import members
from data.download import download, probe
from helpers import write_archive

BODY = gzip.compress(np.random.default_rng(0).bytes(50_000))
GOOD, CUT = (BODY, len(BODY)), (BODY[:9000], len(BODY))
CORRUPT = (BODY[:9000] + bytes(10) + BODY[9010:], len(BODY))


@pytest.mark.parametrize("responses", [[GOOD], [CUT, GOOD]], ids=["good", "retried"])
def test_a_download_arrives_whole(server, tmp_path, responses):
    server.files["/a"] = responses
    download(
        f"{server.url}/a",
        tmp_path / "a.gz",
        size=len(BODY),
        sha256=hashlib.sha256(BODY).hexdigest(),
    )
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [BODY]


@pytest.mark.parametrize(
    "sha256", [None, hashlib.sha256(BODY).hexdigest()], ids=["unhashed", "hashed"]
)
@pytest.mark.parametrize(
    "response",
    [CUT, (BODY[:9000], 9000), CORRUPT, None],
    ids=["interrupted", "short", "corrupt", "missing"],
)
def test_a_bad_download_is_named_and_not_kept(server, tmp_path, response, sha256):
    if response:
        server.files["/a"] = [response]
    with pytest.raises(ValueError, match=r"/a as a\.gz.*\n*.*Nothing was kept"):
        download(f"{server.url}/a", tmp_path / "a.gz", size=len(BODY), sha256=sha256, retries=0)
    assert not list(tmp_path.iterdir())


def test_the_probe_gets_through_wherever_the_download_does(private_server, tmp_path, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    url, private_server.files["/a"] = f"{private_server.url}/a", [503, GOOD, 503, GOOD]
    with pytest.raises(OSError, match="CERTIFICATE_VERIFY_FAILED"):
        probe(url)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(private_server.certificate))
    probe(url)
    download(url, tmp_path / "a.gz", size=len(BODY), sha256=None)
    assert len(private_server.requests) == 4


def test_an_archive_writes_nothing(tmp_path, monkeypatch):
    (tmp_path / "inside").mkdir()
    monkeypatch.chdir(tmp_path / "inside")
    archive = write_archive(
        tmp_path / "a.tar.gz", {"../x.txt": b"1", str(tmp_path / "y/x.txt"): b"2"}
    )
    assert sorted(members(archive, "x.txt").values()) == [b"1", b"2"]
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.tar.gz", "inside"]


@pytest.mark.parametrize("damage", [lambda b: b[:-40], lambda b: b[:5000] + bytes(9) + b[5009:]])
def test_a_damaged_archive_is_named(tmp_path, damage):
    archive = write_archive(tmp_path / "a.tar.gz", {"x.txt": BODY})
    archive.write_bytes(damage(archive.read_bytes()))
    with pytest.raises(ValueError, match=r"Cannot read .*a\.tar\.gz"):
        members(archive, "x.txt")


@pytest.mark.long
def test_seurat_counts_equal_the_same_cells_in_the_h5ad(shared):
    found = ifnb.read_cells(shared("data/ifnb1k.rda"))
    expected = anndata.read_h5ad(shared("data/ifnb-subset.h5ad"))[found.obs_names, found.var_names]
    assert found.shape == (832, 14053)
    assert (found.X != expected.X).nnz == 0
    assert found.obs.seurat_annotations.tolist() == expected.obs.seurat_annotations.tolist()


@pytest.mark.long
def test_a_processed_seurat_object_is_not_normalised_twice(shared):
    X, types, source = ifnb.stimulated_cells(shared("data/ifnb_sub.rda"), 500)
    assert X.shape == (1000, 500)
    assert np.sum(types == "CD4 Naive T") == 199
    assert np.isin(X[X > 0], ifnb.read_cells(shared("data/ifnb_sub.rda")).X.data).all()
    assert "not the full ifnb: 1,000 stimulated cells" in source


@pytest.mark.long
def test_a_subset_never_passes_for_the_download(shared, tmp_path):
    content = {"ifnb.SeuratData/data/ifnb.rda": shared("data/ifnb1k.rda").read_bytes()}
    archive = write_archive(tmp_path / "ifnb.tar.gz", content)
    assert ifnb.stimulated_cells(archive, 100)[0].shape == (441, 100)
    with pytest.raises(ValueError, match="441 cells, not 7,451"):
        ifnb.stimulated_cells(archive, 100, must_be_full=True)


@pytest.mark.parametrize(
    ("sizes", "pi", "expected"),
    [
        ((1526, 903), 0.2, [763, 190]),
        ((1000, 1000), 0.1, [500, 55]),
        ((12500, 12500), 0.02, [6250, 127]),
    ],
)
def test_splits_have_the_paper_s_sizes(sizes, pi, expected):
    labels = np.repeat(["a", "b"], sizes)
    data = select(np.zeros((len(labels), 1)), labels, ["a", "b"], "", np.random.default_rng(0))
    assert data.cut(pi).facts()["counts"] == expected


def test_the_real_archives(shared):
    images = corpora.cifar10(shared("data/cifar10-test-split.tar.gz"))
    assert (images.name, images.items.shape) == ("CIFAR-10 test images", (10000, 3, 32, 32))
    assert images.labels[:3].tolist() == ["cat", "ship", "ship"]
    reviews = corpora.imdb(shared("data/imdb-test-split.tar.gz"))
    assert (reviews.name, len(reviews.items)) == ("IMDb test reviews", 25000)
    assert sum("\x85" in text for text in reviews.items) == 331
    assert not any("<br" in text for text in reviews.items)


def test_reviews_are_sorted_by_number_and_a_stand_in_keeps_its_own_name(tmp_path):
    files = {
        "test/pos/10_9.txt": b"c",
        "test/pos/2_8.txt": b"b<br />b",
        "test/neg/5_1.txt": b"a",
        "train/neg/0_1.txt": b"",
    }
    corpus = corpora.imdb(write_archive(tmp_path / "mine.tar.gz", files))
    assert (corpus.items.tolist(), corpus.name) == (["a", "b b", "c"], "Texts from mine.tar.gz")


def test_embedding_resumes_and_redoes_only_a_damaged_shard(tmp_path):
    items, seen = np.arange(3.0 * embed.SHARD_ROWS), []

    def encode(shard, advance):
        seen.append(shard[0] // embed.SHARD_ROWS)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return -shard[:, None]

    with pytest.raises(KeyboardInterrupt):
        embed.embed([items], encode, "recipe", tmp_path)
    np.testing.assert_array_equal(embed.embed([items], encode, "recipe", tmp_path)[:, 0], -items)
    assert seen == [0, 1, 2, 2]
    next(tmp_path.glob("*.npy")).write_bytes(b"")
    np.testing.assert_array_equal(embed.embed([items], encode, "recipe", tmp_path)[:, 0], -items)
    assert len(seen) == 5
