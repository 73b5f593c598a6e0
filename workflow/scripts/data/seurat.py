"""Read a Seurat object from an .rda file, without R."""

from typing import Any

import pandas as pd
from anndata import AnnData
from rdata.conversion import convert
from rdata.parser import RObjectType, parse_data
from scipy import sparse

from imblogit.core.errors import InputError


def read_seurat(content: bytes) -> AnnData:
    """The RNA assay's counts, or its normalised data if it has none, with the cells' metadata.

    Only those slots are converted: a processed object has others that `rdata` cannot convert.
    """
    saved = _pairs(parse_data(content, extension=".rda").object).values()
    candidates = (_pairs(item.attributes) for item in saved)
    seurat = next((slots for slots in candidates if "assays" in slots), None)
    if seurat is None:
        raise InputError("it holds no Seurat object")
    names = convert(_pairs(seurat["assays"].attributes)["names"]).tolist()
    if "RNA" not in names:
        raise InputError("it has no assay named RNA")
    assay = _pairs(seurat["assays"].value[names.index("RNA")].attributes)
    for slot in ("counts", "data"):
        matrix = _pairs(assay[slot].attributes) if slot in assay else {}
        if "x" in matrix and len(matrix["x"].value):
            break
    else:
        raise InputError("its RNA assay has no sparse counts or data slot, as Seurat 3 and 4 write")
    genes, cells = (convert(names).astype(str) for names in matrix["Dimnames"].value)
    # Compressed columns of genes × cells are compressed rows of cells × genes.
    X = sparse.csr_matrix(tuple(matrix[part].value for part in "xip"), (len(cells), len(genes)))
    metadata = convert(seurat["meta.data"]).rename(columns=str).set_axis(cells.tolist())
    return AnnData(X, obs=metadata, var=pd.DataFrame(index=genes.tolist()))


def _pairs(node: Any) -> dict[str, Any]:
    """R's linked list of named values."""
    pairs = {}
    while node is not None and node.info.type is RObjectType.LIST:
        symbol = node.tag.referenced_object or node.tag
        pairs[symbol.value.value.decode()], node = node.value
    return pairs
