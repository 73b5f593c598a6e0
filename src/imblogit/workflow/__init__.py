"""What the Snakemake workflow needs besides the science: config, caching and bookkeeping."""
