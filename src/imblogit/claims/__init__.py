"""Each figure's claims, measured on its table. docs/reproducing.md explains the tolerances."""
