# Snakemake's own lock outlives a killed run. The workflow takes one that does not.
nolock: true
rerun-incomplete: true
keep-going: true
scheduler: greedy
default-resources:
  mem_mb: 1000
  disk_mb: 1000
  runtime: 10
