# snakemake --profile profiles/slurm. Add your site's slurm_account and slurm_partition below.
executor: slurm
jobs: 100
latency-wait: 60
default-resources:
  mem_mb: 1000
  runtime: 10
