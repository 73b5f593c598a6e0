"""Write figures/README.md and docs/gallery.md, with a small picture of each built figure."""

from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Template
from PIL import Image

from imblogit.core.files import atomic_write
from steps.logs import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake):
    checkout, catalogue = Path(__file__).parents[3], snakemake.params.catalogue
    pictures = checkout / "docs/gallery"
    for name in catalogue:
        drawn = Path(snakemake.params.figures) / f"{name}.png"
        # The pictures of figures that were not built this time stay as they are.
        if drawn.exists():
            picture = Image.open(drawn).convert("RGB")
            picture.thumbnail((980, 980), Image.Resampling.LANCZOS)
            with atomic_write(pictures / f"{name}.webp") as draft:
                picture.save(draft, quality=75, method=6)
            with atomic_write(pictures / f"{name}.txt") as draft:
                draft.write_bytes(drawn.with_suffix(".txt").read_bytes())
    captions = {path.stem: path.read_text("utf-8").strip() for path in pictures.glob("*.txt")}
    sources = Path(__file__).with_name("sources.md").read_text("utf-8").strip()
    facts = {"catalogue": catalogue, "captions": captions, "sources": sources}
    for template, page in [("catalogue", "figures/README.md"), ("gallery", "docs/gallery.md")]:
        source = (checkout / f"workflow/report/{template}.md.jinja").read_text("utf-8")
        text = Template(source, trim_blocks=True).render(facts)
        with atomic_write(checkout / page) as draft:
            draft.write_text(text.rstrip() + "\n", encoding="utf-8")
